import { ApiError, endpoint, refusal, unreachable } from "../shared/api";

/** Posts a file. It uses XMLHttpRequest, since fetch does not say how much it has sent. */
export function upload<T>(
  path: string,
  parameters: string[][],
  file: Blob,
  onProgress: (share: number) => void,
  signal?: AbortSignal,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", endpoint(`${path}?${new URLSearchParams(parameters)}`));
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onerror = () => reject(new ApiError(unreachable));
    request.onabort = () => reject(new ApiError({ code: "57014", message: "The load was cancelled" }));
    request.onload = () => {
      if (request.status === 200) resolve(JSON.parse(request.responseText) as T);
      else reject(refusal(request.status, request.responseText));
    };
    signal?.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}

/** More than the server looks at in order to infer the columns of a text. */
const sampleBytes = 8 << 20;

/** As much of a file as shows its columns. Parquet has them at its end, and what is packed cannot be cut. */
export function sampleOf(file: File): Blob {
  return isPlainText(file) ? file.slice(0, sampleBytes) : file;
}

function isPlainText(file: File): boolean {
  return /\.(csv|tsv|txt|jsonl?|ndjson)$/i.test(file.name);
}

/** The start of a text, to hold the columns against. */
export async function firstLines(file: File): Promise<string> {
  const start = isPlainText(file) ? await file.slice(0, 2000).text() : "";
  return start.split("\n", 4).join("\n").trimEnd();
}

/** Makes EtfTrades of etf-trades.csv.gz. */
export function streamName(fileName: string): string {
  const words = fileName.split(".")[0]?.match(/[\p{L}\p{N}]+/gu) ?? [];
  const name = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
  return /^\p{L}/u.test(name) ? name : `Input${name}`;
}
