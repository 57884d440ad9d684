import type { Field } from "./fields";

const lowered = (label: string) => label.replace(/^[A-Z](?![A-Z])/, (letter) => letter.toLowerCase());

// The API's names that are not also what people say. One such as "after" is a name only where a message begins with it.
const jargon = /[a-z][A-Z]|^(url|tls|secret|timezone)$/;

/** A message about a form's input, with its labels for the API's names. What the user typed is in quotes, and stays. */
export function inFormWords(message: string, fields: Partial<Record<string, Field>>) {
  return message.replace(/^pull: /, "").replace(/"(?:[^"\\]|\\.)*"|\w+/g, (word: string, at: number) => {
    const label = Object.hasOwn(fields, word) ? fields[word]?.label : undefined;
    if (label && at === 0) return `“${label}”`;
    if (label && jargon.test(word)) return lowered(label);
    return word === "VERIFIED" ? "verified" : word;
  });
}
