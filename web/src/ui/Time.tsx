import { useSyncExternalStore } from "react";

const relative = new Intl.RelativeTimeFormat("en");
const absolute = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const minute = 60_000;
const day = 24 * 60 * minute;
const units = [
  ["year", 365 * day],
  ["month", 30 * day],
  ["day", day],
  ["hour", 60 * minute],
  ["minute", minute],
] as const;

function fromNow(date: Date) {
  const span = date.getTime() - Date.now();
  const unit = units.find(([, size]) => Math.abs(span) >= size);
  if (unit) return relative.format(Math.trunc(span / unit[1]), unit[0]);
  return span > 5000 ? "within a minute" : "just now";
}

function everyHalfMinute(listener: () => void) {
  const timer = setInterval(listener, minute / 2);
  return () => clearInterval(timer);
}

export function Time({ at }: { at: string }) {
  const date = new Date(at);
  return (
    <time dateTime={at} title={dateAndTime(at)}>
      {useSyncExternalStore(everyHalfMinute, () => fromNow(date))}
    </time>
  );
}

export const dateAndTime = (at: string) => absolute.format(new Date(at));

/** For a list in which "2 hours ago" would not tell one row from the next. */
export function Moment({ at }: { at: string }) {
  return (
    <time dateTime={at} title={dateAndTime(at)}>
      {calendar.format(new Date(at))}
    </time>
  );
}

export function duration(from: string | null, to: string | null) {
  if (!from || !to) return null;
  const milliseconds = Date.parse(to) - Date.parse(from);
  if (milliseconds < 1000) return `${milliseconds} ms`;
  return milliseconds < 2 * minute
    ? `${(milliseconds / 1000).toFixed(1)} s`
    : `${Math.round(milliseconds / minute)} min`;
}
