import { useApi } from "../api/queries";
import { DirectUsersDocument } from "../generated/graphql";

/** All that uses a table or a field, or may: also jobs whose columns are not known, code and logged statements. */
export function useDirectUsers(urn: string | undefined) {
  return useApi(
    DirectUsersDocument,
    { change: { urn, kind: "DROP" } },
    {
      enabled: urn !== undefined,
      select: ({ impact: { affected, gaps } }) => ({ users: affected.filter(({ distance }) => distance === 1), gaps }),
    },
  );
}
