import { Handle, Position, useUpdateNodeInternals, type Node, type NodeProps } from "@xyflow/react";
import { useEffect } from "react";
import { boxWidth } from "./wires";

export interface Port {
  id: string;
  label: string;
  value: string;
  /** A wire starts here. Otherwise one ends here. */
  isSource?: boolean;
}

/** What the input, a block or the output shows. */
export type BoxNode = Node<{
  title: string;
  subtitle: string;
  ports: Port[];
  /** The handle of a block's own column. */
  column?: string;
  remark?: string;
  values?: string;
  error?: string;
}>;

export function Box({ id, data: { title, subtitle, ports, column, remark, values, error } }: NodeProps<BoxNode>) {
  const measureHandles = useUpdateNodeInternals();
  const handles = JSON.stringify([column, ports.map((port) => port.id)]);
  useEffect(() => measureHandles(id), [measureHandles, id, handles]);
  return (
    <div className={`box block ${column === undefined ? "end" : ""} ${error ? "bad" : ""}`} style={{ width: boxWidth }}>
      <header>
        <b className="clip">{title}</b>
        <code className="clip">{subtitle}</code>
        {column !== undefined && <Handle type="source" id={column} position={Position.Right} />}
      </header>
      {ports.map((port) => (
        <div key={port.id} className={port.isSource ? "port source" : "port"}>
          <Handle
            type={port.isSource ? "source" : "target"}
            id={port.id}
            position={port.isSource ? Position.Right : Position.Left}
          />
          <span className="clip">{port.label}</span>
          <code className="clip">{port.value}</code>
        </div>
      ))}
      {remark && <p className="remark clip">{remark}</p>}
      {error ? <footer className="error">{error}</footer> : values && <footer className="clip">{values}</footer>}
    </div>
  );
}
