import { useApi } from "../api/queries";
import { DirectUsersDocument } from "../generated/graphql";

/** All that uses an asset, or may: also jobs whose columns are not known, code and logged statements. */
export function useDirectUsers(asset: { urn: string } | undefined) {
  return useApi(
    DirectUsersDocument,
    { change: { urn: asset?.urn, kind: "DROP" } },
    {
      enabled: asset !== undefined,
      select: ({ impact: { affected, gaps } }) => ({ users: affected.filter(({ distance }) => distance === 1), gaps }),
    },
  );
}
