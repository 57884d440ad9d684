import {
  MutationCache,
  QueryCache,
  QueryClient,
  useMutation,
  useQuery,
  type UseQueryOptions,
} from "@tanstack/react-query";
import { hasCode, request, type Operation } from "./client";

export const sessionKey = ["session"];

function noticeSignOut(error: Error) {
  if (hasCode(error, "UNAUTHENTICATED")) queryClient.setQueryData(sessionKey, null);
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({ onError: noticeSignOut }),
  defaultOptions: {
    // A gateway on loopback answers while the browser thinks that it is offline.
    queries: {
      networkMode: "always",
      staleTime: 2000,
      retry: (failures, error) => failures < 2 && hasCode(error, "UNAVAILABLE"),
    },
    mutations: { networkMode: "always", gcTime: 0 },
  },
});

/** For a query that contacts a source: it runs when someone asks, and never in the background. */
export const onlyWhenAsked = { staleTime: "static", gcTime: 0, retry: false } as const;

export const reloadAll = () => queryClient.invalidateQueries();

export function useApi<Result, Variables, Selected = Result>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  options?: Omit<UseQueryOptions<Result, Error, Selected>, "queryKey" | "queryFn">,
) {
  return useQuery({
    ...options,
    queryKey: [operation.toString(), variables],
    queryFn: ({ signal }) => request(operation, variables, signal),
  });
}

/** Runs a change, and counts as pending until what is on screen reflects it. */
export function useAction<Result, Input = void>(action: (input: Input) => Promise<Result>) {
  return useMutation({ mutationFn: action, onSuccess: reloadAll });
}
