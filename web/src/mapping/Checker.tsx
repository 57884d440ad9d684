import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { request } from "../api/client";
import { ValidateMappingDocument, type CachePolicy } from "../generated/graphql";
import { useSession } from "../shell/SessionGate";
import { Loading } from "../ui/Loaded";
import { Empty, ErrorNotice, Notice } from "../ui/Notice";
import { Section } from "../ui/Page";
import { parseMapping, respell } from "./parse";
import { SaveDialog, type SavedMapping } from "./SaveDialog";
import { Verdict } from "./Verdict";

const example = '{\n  "shop": {\n    "customers": ["id", "email"]\n  }\n}';

const format = ({ mappedFields }: SavedMapping) => JSON.stringify(mappedFields, null, 2);

export function Checker({ saved, opened }: { saved: SavedMapping[]; opened?: SavedMapping }) {
  const { canEdit } = useSession();
  const [text, setText] = useState(opened ? format(opened) : "");
  const [policy, setPolicy] = useState<CachePolicy>("CACHED");
  const [saving, setSaving] = useState(false);
  const check = useMutation({
    mutationFn: async (text: string) =>
      (await request(ValidateMappingDocument, { input: parseMapping(text).input, policy })).validateMapping,
  });
  const checkText = (text: string) => {
    setText(text);
    if (text.trim()) check.mutate(text);
  };
  const isBlank = text.trim() === "";
  const isCurrent = check.variables === text;
  return (
    <div className="columns">
      <Section title={opened?.name ?? "Mapping"}>
        <textarea
          aria-label="Mapping"
          className="mono"
          rows={14}
          spellCheck={false}
          placeholder={example}
          value={text}
          onChange={({ target, nativeEvent }) =>
            (nativeEvent instanceof InputEvent && nativeEvent.inputType === "insertFromPaste" ? checkText : setText)(
              target.value,
            )
          }
          onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && checkText(text)}
        />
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
          {canEdit && (
            <button className="push" disabled={isBlank} onClick={() => setSaving(true)}>
              Save…
            </button>
          )}
        </div>
        {saving && <SaveDialog text={text} saved={saved} opened={opened} onClose={() => setSaving(false)} />}
      </Section>
      <Section title="Result" total={check.data?.issues.length}>
        {check.isIdle && (
          <Empty title={isBlank ? "Paste a mapping" : "Press Check"}>
            JSON or YAML, alone or within a job’s payload under mappedFields.
          </Empty>
        )}
        {check.isPending && <Loading />}
        {!check.isIdle && !isCurrent && <Notice>The text has changed since this check.</Notice>}
        <ErrorNotice error={check.error} />
        {check.data && (
          <Verdict
            validation={check.data}
            onFix={isCurrent ? (path, name) => checkText(respell(text, path, name)) : undefined}
          />
        )}
      </Section>
    </div>
  );
}
