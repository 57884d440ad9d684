import { lazy, Suspense, type ReactNode } from "react";
import { AdminPage } from "../admin/AdminPage";
import { AssetPage } from "../asset/AssetPage";
import { BiSourcePage } from "../bi/BiSourcePage";
import { NewBiSourcePage } from "../bi/NewBiSourcePage";
import { ConnectionPage } from "../connection/ConnectionPage";
import { LiveTablePage } from "../connection/LiveTablePage";
import { NewConnectionPage } from "../connection/NewConnectionPage";
import { HomePage } from "../home/HomePage";
import { JobsPage } from "../search/JobsPage";
import { SearchPage } from "../search/SearchPage";
import { Loading, NoSuchPage } from "../ui/Loaded";
import { Empty } from "../ui/Notice";
import { useAddress } from "./router";
import { useSession } from "./SessionGate";

const CheckPage = lazy(() => import("../check/CheckPage"));
const ComparePage = lazy(() => import("../compare/ComparePage"));
const MappingsPage = lazy(() => import("../mapping/MappingsPage"));

const whenLoaded = (page: ReactNode) => <Suspense fallback={<Loading />}>{page}</Suspense>;

export function Routes() {
  const { pathname, searchParams } = useAddress();
  const { isAdmin } = useSession();
  const [section = "", name = "", tab = ""] = pathname.slice(1).split("/");
  const urn = searchParams.get("urn") ?? "";
  const adminsOnly = <Empty title="This page is for admins">Sign in with an admin’s key to see it.</Empty>;
  switch (section) {
    case "":
      return <HomePage />;
    case "search":
      return <SearchPage />;
    case "jobs":
      return <JobsPage namespace={searchParams.get("namespace") ?? ""} />;
    case "asset":
      return <AssetPage key={urn} urn={urn} tab={name} />;
    case "connections":
      return tab === "live" ? (
        <LiveTablePage connection={name} table={searchParams.get("table") ?? ""} />
      ) : (
        <ConnectionPage key={name} name={name} tab={tab} />
      );
    case "bi":
      return <BiSourcePage key={name} name={name} tab={tab} />;
    case "mappings":
      return whenLoaded(<MappingsPage />);
    case "check":
      return whenLoaded(<CheckPage />);
    case "compare":
      return whenLoaded(<ComparePage />);
    case "new-connection":
      return isAdmin ? <NewConnectionPage /> : adminsOnly;
    case "new-bi-source":
      return isAdmin ? <NewBiSourcePage /> : adminsOnly;
    case "admin":
      return isAdmin ? <AdminPage tab={name} /> : adminsOnly;
    default:
      return <NoSuchPage />;
  }
}
