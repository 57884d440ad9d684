import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useApi } from "../api/queries";
import { Clashes } from "../edit/Notices";
import { useEdit } from "../edit/useEdit";
import { ValidateMappingDocument, type CachePolicy } from "../generated/graphql";
import { paths } from "../shell/paths";
import { navigate } from "../shell/router";
import { useSession } from "../shell/SessionGate";
import { Loading } from "../ui/Loaded";
import { Empty, ErrorNotice, Notice } from "../ui/Notice";
import { Section } from "../ui/Page";
import { catchUp, checkMapping, outdated, updated, type Check } from "./check";
import { respell } from "./parse";
import { SaveDialog, type SavedMapping } from "./SaveDialog";
import { format, mappingField } from "./text";
import { Verdict } from "./Verdict";

const example = '{\n  "shop": {\n    "customers": ["id", "email"]\n  }\n}';
const fields = { text: mappingField };

/** name is that of the mapping that was opened, or empty. */
export function Checker({ saved, name }: { saved: SavedMapping[]; name: string }) {
  const { canEdit } = useSession();
  const opened = saved.find((mapping) => mapping.name === name);
  const edit = useEdit(`mapping/${name}`, fields, { text: opened ? format(opened.mappedFields) : "" });
  const { text } = edit.values;
  const [policy, setPolicy] = useState<CachePolicy>("CACHED");
  const [saving, setSaving] = useState(false);
  const check = useMutation({ mutationFn: (text: string) => checkMapping(text, policy) });
  const checkText = (text: string) => {
    edit.set("text", text);
    if (text.trim()) check.mutate(text);
  };
  const isBlank = text.trim() === "";
  const isEdited = edit.changed.length > 0;
  const isCurrent = check.variables === text;
  const discard = () => {
    edit.discard();
    check.reset();
  };
  const prepare = async () => {
    if (isCurrent && check.data && outdated(check.data).length > 0) await catchUp(await check.mutateAsync(text));
  };
  const finish = (savedAs: string) => {
    discard();
    setSaving(false);
    if (savedAs !== name) navigate(paths.mapping(savedAs));
  };
  const fix = (path: string[], name: string) => checkText(respell(text, path, name));
  return (
    <div className="columns">
      <Section title={name || "Mapping"} actions={opened && <small>{isEdited ? "Not saved yet" : "As saved"}</small>}>
        <textarea
          aria-label="Mapping"
          className="mono"
          rows={14}
          spellCheck={false}
          placeholder={example}
          value={text}
          onChange={({ target, nativeEvent }) =>
            nativeEvent instanceof InputEvent && nativeEvent.inputType === "insertFromPaste"
              ? checkText(target.value)
              : edit.set("text", target.value)
          }
          onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && checkText(text)}
        />
        {!saving && <Clashes edit={edit} />}
        <div className="row">
          <button className="primary" disabled={isBlank} onClick={() => checkText(text)}>
            Check
          </button>
          <label className="row muted">
            <input
              type="checkbox"
              checked={policy === "LIVE"}
              onChange={(event) => setPolicy(event.target.checked ? "LIVE" : "CACHED")}
            />
            Skip the cache
          </label>
          <div className="row push">
            {isEdited && <button onClick={discard}>Discard</button>}
            {canEdit && (
              <button disabled={isBlank || (!saving && edit.clashes.length > 0)} onClick={() => setSaving(true)}>
                Save…
              </button>
            )}
          </div>
        </div>
        {saving && (
          <SaveDialog
            {...{ text, saved, prepare }}
            name={name}
            onText={(text) => edit.resolve("text", text)}
            onSaved={finish}
            onClose={() => setSaving(false)}
          />
        )}
      </Section>
      <Section title="Result">
        {check.isIdle && opened && !isEdited && (
          <>
            <Verdict validation={opened.validation} onFix={fix} />
            <small>This is by the recorded versions. Check asks the sources.</small>
          </>
        )}
        {check.isIdle && (!opened || isEdited) && (
          <Empty title={isBlank ? "Paste a mapping" : "Press Check"}>
            JSON or YAML, alone or within a job’s payload under mappedFields.
          </Empty>
        )}
        {check.isPending && <Loading />}
        {!check.isIdle && !isCurrent && <Notice>The text has changed since this check.</Notice>}
        <ErrorNotice error={check.error} />
        {check.data && <Result check={check.data} at={check.submittedAt} onFix={isCurrent ? fix : undefined} />}
      </Section>
    </div>
  );
}

/** A check's verdict, which follows the versions that are recorded after it. */
function Result({ check, at, onFix }: { check: Check; at: number; onFix?: (path: string[], name: string) => void }) {
  const recorded = useApi(
    ValidateMappingDocument,
    { input: check.input, policy: "STORED" },
    { gcTime: 0, staleTime: 0 },
  );
  const current = updated(check, recorded.dataUpdatedAt > at ? recorded.data?.validateMapping.issues : undefined);
  const behind = outdated(current);
  return (
    <>
      <Verdict validation={{ issues: current.found }} onFix={onFix} />
      {behind.length > 0 && (
        <Notice>
          What is recorded of {behind.join(" and ")} is out of date. Saved mappings are judged by that, so saving this
          one pulls first.
        </Notice>
      )}
    </>
  );
}
