import { useState } from "react";
import { Empty } from "../shared/parts";
import { useServer } from "../shared/server";
import { FileForm } from "./FileForm";
import "./import.css";

export function Import() {
  const { readOnly } = useServer();
  const [chosen, setChosen] = useState<{ file: File; serial: number }>();
  const [isOver, setOver] = useState(false);
  const choose = (files: FileList | null) => {
    const file = files?.[0];
    if (file) setChosen({ file, serial: (chosen?.serial ?? 0) + 1 });
  };
  if (readOnly) {
    return (
      <main>
        <Empty title="You are read-only">Importing needs a user who may write.</Empty>
      </main>
    );
  }
  return (
    <main
      className="import scroll"
      onDragOver={(e) => {
        e.preventDefault();
        setOver(true);
      }}
      onDragLeave={() => setOver(false)}
      onDrop={(e) => {
        e.preventDefault();
        setOver(false);
        choose(e.dataTransfer.files);
      }}
    >
      <div className="stack">
        <label className={`drop ${isOver ? "over" : ""} ${chosen ? "small" : ""}`}>
          <h2>{chosen ? "Drop another file" : "Drop a file here, or click to choose one"}</h2>
          {!chosen && (
            <p className="muted">
              CSV, JSON or Parquet, also packed with gzip or zstd. You see its columns before anything is loaded.
            </p>
          )}
          <input
            type="file"
            aria-label="File"
            onChange={(e) => {
              choose(e.target.files);
              e.target.value = ""; // or choosing the same file again would do nothing
            }}
          />
        </label>
        {chosen && <FileForm key={chosen.serial} file={chosen.file} />}
      </div>
    </main>
  );
}
