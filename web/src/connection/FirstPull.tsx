import { useQuery } from "@tanstack/react-query";
import type { PlanFragment, PullRunFragment, TestResultFragment } from "../generated/graphql";
import { Link } from "../shell/router";
import { Loaded } from "../ui/Loaded";
import { Notice, type Tone } from "../ui/Notice";
import { sentence } from "../ui/sentence";
import { dateAndTime } from "../ui/Time";
import { TestFindings } from "./TestResult";

interface Pulls {
  pull: PlanFragment | null;
  pullRuns: PullRunFragment[];
}

export type PullsOf = (name: string) => Promise<Pulls>;

interface Outcome {
  tone: Tone;
  title: string;
  detail?: string | null;
  isOpen?: boolean;
}

function outcomeOf({ pull, pullRuns: [run] }: Pulls): Outcome {
  if (run?.status === "FAILED") return { tone: "bad", title: "Added, but the first pull failed", detail: run.message };
  if (run?.endedAt) return { tone: "good", title: "Added and pulled", detail: run.message };
  if (!run && !pull?.schedule) return { tone: "plain", title: "Added. It is pulled only when asked" };
  if (!run && pull?.window && pull.nextRunAt && Date.parse(pull.nextRunAt) > Date.now()) {
    return {
      tone: "plain",
      title: "Added",
      detail: `The first pull waits for its hours: ${dateAndTime(pull.nextRunAt)}`,
    };
  }
  return { tone: "plain", title: "Added. The first pull has not ended yet", detail: run?.message, isOpen: true };
}

/** Follows the pull with which the gateway begins a schedule. */
export function FirstPull(props: { name: string; test?: TestResultFragment; pullsOf: PullsOf; path: string }) {
  const { name, test, pullsOf, path } = props;
  const query = useQuery({
    queryKey: ["first pull", path],
    queryFn: async () => outcomeOf(await pullsOf(name)),
    refetchInterval: ({ state }) => state.data?.isOpen === true && 700,
    gcTime: 0,
  });
  const open = (
    <Link className="button primary" to={path}>
      Open {name}
    </Link>
  );
  return (
    <Loaded query={query}>
      {({ tone, title, detail }) => (
        <Notice tone={tone} title={title} actions={open}>
          {detail && <p>{sentence(detail)}.</p>}
          {test && <TestFindings result={test} />}
        </Notice>
      )}
    </Loaded>
  );
}
