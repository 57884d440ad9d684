import { useState } from "react";
import { AssetLink } from "../asset/AssetLink";
import { kindOf } from "../asset/describe";
import type { AssetRefFragment } from "../generated/graphql";
import { stepsOf, verbs, type Affected } from "../impact/describe";
import { Badge } from "../ui/Notice";

const firstShown = 6;
const step = 200;

const causeOf = (row: Affected) => row.fault ?? `${verbs[row.reason].toLowerCase()} ${stepsOf(row).at(-2) ?? "it"}`;

/** What a change affects, nearest first, each with its cause and whom to call. */
export function Casualties({ affected }: { affected: Affected[] }) {
  const [shown, setShown] = useState(firstShown);
  if (affected.length === 0) return null;
  return (
    <ul className="casualties" aria-label="Affected">
      {affected.slice(0, shown).map((casualty) => (
        <li key={casualty.asset.urn}>
          <div className="row">
            <AssetLink asset={casualty.asset} />
            {!casualty.certain && <Badge tone="warn">Possibly</Badge>}
            {casualty.asset.owner && <small className="push">{casualty.asset.owner}</small>}
          </div>
          <small>
            {kindOf(casualty.asset)} · {causeOf(casualty)}
          </small>
        </li>
      ))}
      {affected.length > shown && (
        <li>
          <button className="quiet" onClick={() => setShown(shown + step)}>
            Show more of {affected.length.toLocaleString("en")}
          </button>
        </li>
      )}
    </ul>
  );
}

export function Unfollowed({ code }: { code: AssetRefFragment[] }) {
  if (code.length === 0) return null;
  return (
    <div className="remarks">
      <h3>Not followed</h3>
      <p className="muted">These build SQL when they run. Their text names nothing that changes.</p>
      <ul aria-label="Not followed">
        {code.map((asset) => (
          <li key={asset.urn}>
            <AssetLink asset={asset} />
          </li>
        ))}
      </ul>
    </div>
  );
}

export function Remarks({ title, texts }: { title: string; texts: string[] }) {
  if (texts.length === 0) return null;
  return (
    <div className="remarks">
      <h3>{title}</h3>
      <ul aria-label={title} className="muted">
        {texts.map((text, index) => (
          <li key={index}>{text}</li>
        ))}
      </ul>
    </div>
  );
}
