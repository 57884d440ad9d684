const drawings = {
  Table: "M2.5 3h11v10h-11zM2.5 6.5h11M6.5 6.5V13",
  Field: "M5 2.5h6v11H5zM5 6h6M5 9.75h6",
  Job: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM6.8 5.8 10.2 8l-3.4 2.2z",
  Mapping: "M2.5 5h10M10 2.5 12.5 5 10 7.5M13.5 11h-10M6 8.5 3.5 11 6 13.5",
  Dashboard: "M2.5 2.5h4.5v6H2.5zM9.5 2.5h4v3h-4zM9.5 8h4v5.5h-4zM2.5 11h4.5v2.5H2.5z",
  Chart: "M2.5 2.5v11h11M6 11V8M9 11V4.5M12 11V6.5",
  BiDataset: "M8 2.5 14 6 8 9.5 2 6zM2 10l6 3.5 6-3.5",
  BiQuery: "M2.5 3h11v10h-11zM5 6l2 2-2 2M8.5 10H11",
  Routine: "M11.5 2.5C9 2.5 8.5 4 8.2 6l-.6 4c-.3 2-.8 3.5-3.1 3.5M5.5 6.5h5",
  Trigger: "M9 2 3.5 9H8l-1 5 5.5-7H8z",
  Policy: "M8 2 3 3.8V8c0 3 2.3 5 5 6 2.7-1 5-3 5-6V3.8z",
  Statement: "M3 4.5 6.5 8 3 11.5M8.5 11.5H13",
  Exposure: "M2 3h12v8H2zM6 13.5h4M8 11v2.5M4.5 8.5l2.2-2.3 1.8 1.5 3-2.5",
  database: "M3 4c0-2.4 10-2.4 10 0S3 6.4 3 4v8c0 2.4 10 2.4 10 0V4M3 8c0 2.4 10 2.4 10 0",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.4 10.4l3.2 3.2",
  edit: "m10.5 2.8 2.7 2.7-7.5 7.5-3.2.5.5-3.2z",
  down: "m4 6 4 4 4-4",
  up: "m4 10 4-4 4 4",
  plus: "M8 3.5v9M3.5 8h9",
  minus: "M3.5 8h9",
  frame: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  enlarge: "M9.5 2.5h4v4M13.5 2.5 9.5 6.5M6.5 13.5h-4v-4M2.5 13.5l4-4",
  group: "M2.5 6h8v7.5h-8zM5.5 6V3h8v7.5h-3",
  dark: "M13.5 9.5A5.8 5.8 0 0 1 6.5 2.5a5.8 5.8 0 1 0 7 7z",
  light:
    "M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
  signOut: "M6.5 2.5H3v11h3.5M6.5 8h7M11 5.5 13.5 8 11 10.5",
};

export type IconName = keyof typeof drawings;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden>
      <path d={drawings[name]} />
    </svg>
  );
}
