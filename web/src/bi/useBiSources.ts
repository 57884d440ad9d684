import { useApi } from "../api/queries";
import { pollInterval } from "../connection/PullNotices";
import { BiSourcesDocument } from "../generated/graphql";

export const useBiSources = () =>
  useApi(
    BiSourcesDocument,
    {},
    {
      select: ({ tenant }) => tenant.biSources,
      refetchInterval: ({ state }) => pollInterval(...(state.data?.tenant.biSources ?? [])),
    },
  );
