import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { allPages, request } from "../api/client";
import { SourcesDocument, type CachePolicy, type SourceFragment } from "../generated/graphql";
import { Choice } from "../ui/Form";
import { Loaded } from "../ui/Loaded";
import { Empty } from "../ui/Notice";

export function WithConnections({ children }: { children: (connections: SourceFragment[]) => ReactNode }) {
  const query = useQuery({
    queryKey: ["connections to choose"],
    queryFn: ({ signal }) =>
      allPages(async (after) => (await request(SourcesDocument, { after }, signal)).tenant.connections),
  });
  return (
    <Loaded query={query}>
      {(connections) =>
        connections.length > 0 ? (
          children(connections)
        ) : (
          <Empty title="There is no connection yet">An admin adds one on the home page.</Empty>
        )
      }
    </Loaded>
  );
}

interface SelectProps {
  label: string;
  among: SourceFragment[];
  value: string;
  onChange: (name: string) => void;
}

export function ConnectionSelect({ label, among, value, onChange }: SelectProps) {
  const names = among.map(({ name }) => name);
  return (
    <label className="row muted connection-select">
      {label}
      <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
        {/* A link may name one that is gone, for which no other must seem to stand. */}
        {(names.includes(value) ? names : [value, ...names]).map((name) => (
          <option key={name} value={name}>
            {name || "Choose…"}
          </option>
        ))}
      </select>
    </label>
  );
}

export type Origin = Exclude<CachePolicy, "CACHED">;

export function OriginChoice(props: { value: Origin; onChange: (origin: Origin) => void }) {
  const options: [Origin, string][] = [
    ["LIVE", "As it is now"],
    ["STORED", "As last pulled"],
  ];
  return <Choice label="Structure" options={options} {...props} />;
}
