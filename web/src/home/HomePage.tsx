import { useApi } from "../api/queries";
import { useBiSources } from "../bi/useBiSources";
import { ChangeList } from "../connection/Changes";
import { RecentChangesDocument } from "../generated/graphql";
import { SearchBox } from "../search/SearchBox";
import { useSession } from "../shell/SessionGate";
import { Loaded } from "../ui/Loaded";
import { Section, useTitle } from "../ui/Page";
import { Alerts } from "./Alerts";
import { BiSources, Sources } from "./Sources";

export function HomePage() {
  const { tenant } = useSession();
  const changes = useApi(RecentChangesDocument, {});
  const biSources = useBiSources();
  useTitle(tenant.name);
  return (
    <>
      <div className="hero large">
        <h1>{tenant.name}</h1>
        <SearchBox />
      </div>
      <div className="columns">
        <div className="sections">
          <Sources />
          <Loaded query={biSources}>{(sources) => <BiSources sources={sources} />}</Loaded>
        </div>
        <div className="sections">
          <Alerts />
          <Section title="Recent changes">
            <Loaded query={changes}>
              {({ tenant }) => (
                <ChangeList changes={tenant.changes} withConnection empty="No pull has found a change yet" />
              )}
            </Loaded>
          </Section>
        </div>
      </div>
    </>
  );
}
