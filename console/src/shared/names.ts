import { isStream, type Relation } from "./server";

export function sameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** Backquotes make a name of any text, in both dialects. */
export function backquote(name: string): string {
  return "`" + name.replaceAll("`", "``") + "`";
}

/** A name as one would write it, in quotes only if it needs them. */
export function spell(name: string, keywords: string[]): string {
  return /^[a-z_]\w*$/i.test(name) && !keywords.includes(name.toLowerCase()) ? name : backquote(name);
}

export function spellRelation(relation: Relation, keywords: string[]): string {
  if (relation.builtIn) return relation.name;
  const isFaults = relation.name.startsWith("!");
  return isFaults ? "!" + spell(relation.name.slice(1), keywords) : spell(relation.name, keywords);
}

/** The query of a relation's rows. As a preview, that of a stream gives the latest. */
export function rowsQuery(relation: Relation, keywords: string[]): string {
  return `${isStream(relation) ? "from" : "select * from"} ${spellRelation(relation, keywords)}`;
}

/** The wanted name, or the first with a number after it that is free. */
export function freeName(wanted: string, taken: string[]): string {
  let name = wanted;
  for (let n = 2; taken.some((other) => sameName(other, name)); n++) name = `${wanted}${n}`;
  return name;
}
