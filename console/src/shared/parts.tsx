// Small pieces that all pages use.
import { useEffect, useRef, type ReactNode } from "react";
import type { Problem } from "./api";

export function ProblemNote({ problem, tone = "bad" }: { problem: Problem | undefined; tone?: "bad" | "warn" }) {
  if (!problem) return null;
  return (
    <div className={`note ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {problem.message}
      {problem.hint && <div className="hint">{problem.hint}</div>}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

interface FieldProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

export function TextField({ label, value, onChange, ...rest }: FieldProps & { placeholder?: string; list?: string }) {
  return (
    <label className="field">
      <span>{label}</span>
      <input value={value} onChange={(e) => onChange(e.target.value)} spellCheck={false} autoComplete="off" {...rest} />
    </label>
  );
}

export type Option = string | [value: string, label: string];

/** A choice that also shows a value which is not among its options. */
export function Choice({ label, value, onChange, options }: FieldProps & { options: Option[] }) {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  if (!pairs.some(([other]) => other === value)) pairs.unshift([value, value]);
  return (
    <label className="field">
      <span>{label}</span>
      <select aria-label={label} value={value} onChange={(e) => onChange(e.target.value)}>
        {pairs.map(([option, text], i) => (
          <option key={i} value={option}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Tabs<T extends string>({
  names,
  value,
  onChange,
}: {
  names: readonly T[];
  value: T;
  onChange: (name: T) => void;
}) {
  return (
    <div className="tabs" role="tablist">
      {names.map((name) => (
        <button key={name} role="tab" aria-selected={name === value} onClick={() => onChange(name)}>
          {name}
        </button>
      ))}
    </div>
  );
}

export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} onClose={onClose} aria-label={title}>
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}
