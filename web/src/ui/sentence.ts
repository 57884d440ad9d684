import { capitalized } from "./text";
import { dateAndTime } from "./Time";

// The gateway's messages name settings as its API does. A test keeps these phrases in step with its source.
export const pageWords: [string, string][] = [
  ["within its maxAge of", "within its freshness limit of"],
  ["the tenant's allowedNetworks", "the tenant’s allowed networks"],
  ["(set caCertificate)", "(give its CA certificate in the settings)"],
  ["set tls to DISABLED", "turn TLS off in the settings"],
  ["expects TLS; set tls", "expects TLS; turn it on in the settings"],
  ["check tool and url", "check the tool and its address"],
  ["check authDatabase too", "check the authentication database too"],
  ["no member of that replicaSet", "no member of that replica set"],
  ["lost its secret when", "lost its password or API key when"],
  ["narrow it with include or exclude", "narrow it with Include or Exclude in the settings"],
  ["narrow the source with include or exclude", "narrow it with Include or Exclude in the settings"],
  ["give it one with --var", "give it one under Placeholders, as"],
  ["check that with --after", "check that with the command schemagate check --after"],
  ["BI source", "BI tool"],
  ["there is no asset with this URN", "nothing in the catalog has this address"],
  ["X-Tenant names a tenant that is not the caller's", "another tab has signed in to another tenant: reload this page"],
];

const instant = /(?<=\b(?:at|since|from|to|and|between) )\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)/g;

const reworded = (text: string) =>
  pageWords
    .reduce((text, [phrase, words]) => text.replaceAll(phrase, words), text)
    .replace(instant, (at) => (Number.isNaN(Date.parse(at)) ? at : dateAndTime(at)));

/** A message of the gateway's, in the words of the pages and the reader's time zone. */
export function sentence(message: string) {
  // What stands in quotes is someone's name for something.
  const parts = message.split(/("(?:[^"\\]|\\.)*")/);
  const text = parts.map((part, index) => (index % 2 === 0 ? reworded(part) : part)).join("");
  return text.startsWith("schemagate ") ? text : capitalized(text);
}
