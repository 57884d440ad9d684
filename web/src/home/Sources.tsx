import { Freshness } from "../connection/Freshness";
import type { BiSourceFragment } from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import { useSession } from "../shell/SessionGate";
import { DataTable } from "../ui/DataTable";
import { Icon, type IconName } from "../ui/Icon";
import { Loaded } from "../ui/Loaded";
import { Section } from "../ui/Page";
import { label } from "../ui/text";
import { useSources } from "./useSources";

function SourceName({
  to,
  icon,
  name,
  product,
  owner,
}: {
  to: string;
  icon: IconName;
  name: string;
  product: string;
  owner: string | null;
}) {
  return (
    <Link to={to} className="source">
      <Icon name={icon} />
      <span className="name">{name}</span>
      <small>{[product, owner].filter(Boolean).join(" · ")}</small>
    </Link>
  );
}

export function Sources() {
  const { isAdmin, titleOf } = useSession();
  const query = useSources();
  return (
    <Section
      title="Sources"
      total={query.data?.length}
      actions={isAdmin && <Link to="/new-connection">Add a connection</Link>}
    >
      <Loaded query={query}>
        {(sources) => (
          <DataTable
            bare
            label="Sources"
            rows={sources}
            empty="No database is connected yet"
            columns={[
              {
                title: "Name",
                width: "1fr",
                cell: ({ name, engine, owner }) => (
                  <SourceName
                    to={paths.connection(name)}
                    icon="database"
                    name={name}
                    product={titleOf(engine)}
                    owner={owner}
                  />
                ),
              },
              { title: "Freshness", width: "auto", cell: (source) => <Freshness source={source} /> },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}

export function BiSources({ sources }: { sources: BiSourceFragment[] }) {
  const { isAdmin } = useSession();
  if (sources.length === 0 && !isAdmin) return null;
  return (
    <Section
      title="BI tools"
      total={sources.length}
      actions={isAdmin && <Link to="/new-bi-source">Add a BI tool</Link>}
    >
      <DataTable
        bare
        label="BI tools"
        rows={sources}
        empty="Add Superset or Metabase to see which dashboards a change breaks"
        columns={[
          {
            title: "Name",
            width: "1fr",
            cell: ({ name, tool, owner }) => (
              <SourceName to={paths.biSource(name)} icon="Dashboard" name={name} product={label(tool)} owner={owner} />
            ),
          },
          { title: "Freshness", width: "auto", cell: (source) => <Freshness source={source} /> },
        ]}
      />
    </Section>
  );
}
