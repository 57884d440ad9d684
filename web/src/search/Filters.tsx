import { useApi } from "../api/queries";
import { LabelsInUseDocument } from "../generated/graphql";
import { useSources } from "../home/useSources";
import { useParameter } from "../shell/router";

function Pick({ name, label, values = [] }: { name: string; label: string; values?: string[] }) {
  const [wanted, choose] = useParameter(name);
  // A link may spell it in another case, or name one that nothing has any more.
  const choices = !wanted || values.includes(wanted) ? values : [wanted, ...values];
  return (
    <select aria-label={label} value={wanted} onChange={(event) => choose(event.target.value)}>
      <option value="">Any {name}</option>
      {choices.map((value) => (
        <option key={value} value={value}>
          {value}
        </option>
      ))}
    </select>
  );
}

export function Filters() {
  const labels = useApi(LabelsInUseDocument, {}, { select: ({ tenant }) => tenant });
  const sources = useSources();
  return (
    <>
      <Pick name="connection" label="Connection" values={sources.data?.map(({ name }) => name)} />
      <Pick name="owner" label="Owner" values={labels.data?.owners} />
      <Pick name="tag" label="Tag" values={labels.data?.tags} />
      {(labels.error ?? sources.error) && <small>The choices could not be listed.</small>}
    </>
  );
}
