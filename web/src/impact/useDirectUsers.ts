import { useApi } from "../api/queries";
import { DirectUsersDocument, type AssetRefFragment } from "../generated/graphql";
import { changeTo } from "./describe";

/** All that uses a table or a field, or may: also jobs whose columns are not known, code and logged statements. */
export function useDirectUsers(asset: AssetRefFragment | undefined) {
  return useApi(
    DirectUsersDocument,
    { change: changeTo(asset, "DROP") },
    {
      enabled: asset !== undefined,
      select: ({ impact: { affected, gaps } }) => ({ users: affected.filter(({ distance }) => distance === 1), gaps }),
    },
  );
}
