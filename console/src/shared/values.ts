import type { Column, Table } from "./api";

export function isNumeric(column: Column): boolean {
  return /^(int|long|float|double|decimal|numeric)(\(.*\))?$/.test(column.type);
}

export function isInstant(column: Column): boolean {
  return /^(timestamp|date)(\(.*\))?$/.test(column.type);
}

/** The seconds since 1970 of a date or a timestamp in UTC, or NaN. */
export function secondsOf(text: string): number {
  return Date.parse(text.replace(" ", "T").replace(/\+00$/, "Z")) / 1000;
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export function shortCount(n: number): string {
  return compact.format(n < 10 ? Number(n.toFixed(1)) : Math.round(n));
}

export function counted(n: number, noun: string): string {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

export function shortBytes(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  const size = bytes / 1024 ** power;
  return `${size.toFixed(power > 0 && size < 10 ? 1 : 0)} ${units[power]}`;
}

export function shortDuration(seconds: number): string {
  if (seconds < 1) return `${Math.max(Math.round(seconds * 1000), 0)} ms`;
  if (seconds < 120) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  if (seconds < 2 * 3600) return `${Math.round(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86400)} days`;
}

/** CSV for a spreadsheet, which would run text that starts like a formula unless a ' comes first. */
export function csvOf({ columns, rows }: Table): string {
  const cell = (value: string | null, isNumber: boolean) => {
    if (value === null) return "";
    const text = !isNumber && /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
    return text === "" || /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const numeric = columns.map(isNumeric);
  const header = columns.map((column) => cell(column.name, false));
  const lines = rows.map((row) => row.map((value, i) => cell(value, numeric[i] ?? false)));
  const byteOrderMark = "\uFEFF";
  return byteOrderMark + [header, ...lines].map((line) => line.join(",") + "\r\n").join("");
}
