// A spreadsheet makes a formula, a number or a date of what starts with a sign or a digit, and also of TRUE and MAR1.
const wouldConvert =
  /^(?:[^\p{L}_]|(?:true|false)$|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\s./-]*\d[\d\s,./-]*$)/iu;
// Where the list separator is a semicolon or a tab, quotes do not hold a cell together.
const startsInnerFormula = /(?<=[;\t\r\n][\s"]*)(?=[=+\-@])/g;

function cell(value: string | number) {
  if (typeof value === "number") return String(value);
  const text = (wouldConvert.test(value) ? "'" : "") + value.replace(startsInnerFormula, "'");
  return `"${text.replaceAll('"', '""')}"`;
}

/** Texts stay text: an apostrophe goes before any that would not. The byte order mark tells Excel that it is UTF-8. */
export const toCsv = (rows: (string | number)[][]) =>
  `\uFEFF${rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`;
