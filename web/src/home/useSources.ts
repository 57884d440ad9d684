import { useQuery } from "@tanstack/react-query";
import { allPages, request } from "../api/client";
import { SourcesDocument } from "../generated/graphql";

export const useSources = () =>
  useQuery({
    queryKey: ["sources"],
    queryFn: ({ signal }) =>
      allPages(async (after) => (await request(SourcesDocument, { after }, signal)).tenant.connections),
    refetchInterval: 30_000,
  });
