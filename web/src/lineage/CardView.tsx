import { Handle, Position, useReactFlow, type NodeProps } from "@xyflow/react";
import { createContext, use, type FocusEvent } from "react";
import { found } from "../api/client";
import { placeOf } from "../asset/describe";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import { Icon } from "../ui/Icon";
import type { Card } from "./layout";

export const CardActions = createContext<{
  field: string;
  chooseField: (urn: string) => void;
  /** Lists a table's fields that match the filter, or folds it where there is no filter. */
  expand: (table: string, filter: string | undefined) => void;
} | null>(null);

export function CardView({ data: { asset, rows, filter, expanded, isStart, dimmed } }: NodeProps<Card>) {
  const { field, chooseField, expand } = found(use(CardActions), "graph");
  const flow = useReactFlow();
  const bringIntoView = ({ target, currentTarget }: FocusEvent) => {
    const [card, canvas] = [currentTarget, currentTarget.closest(".canvas")].map((box) => box?.getBoundingClientRect());
    if (!card || !canvas || !target.matches(":focus-visible")) return;
    const isOutside =
      card.left < canvas.left || card.right > canvas.right || card.top < canvas.top || card.bottom > canvas.bottom;
    if (isOutside) void flow.fitView({ nodes: [{ id: asset.urn }], maxZoom: flow.getZoom() });
  };
  return (
    <div
      className={`lineage-card${isStart ? " start" : ""}${dimmed ? " dimmed" : ""}`}
      role="group"
      onFocus={bringIntoView}
      aria-label={asset.name}
    >
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <Handle type="source" position={Position.Right} isConnectable={false} />
      <div className="head">
        <Icon name={asset.__typename} />
        <Link to={paths.asset(asset.urn)} className="name clip" title={asset.name}>
          {asset.name}
        </Link>
        <small className="clip">{placeOf(asset)}</small>
        {asset.__typename === "Table" && (
          <button
            className="quiet nopan"
            aria-label={`Fields of ${asset.name}`}
            title="Fields"
            aria-expanded={expanded}
            onClick={() => expand(asset.urn, expanded ? undefined : "")}
          >
            <Icon name={expanded ? "up" : "down"} />
          </button>
        )}
      </div>
      {filter && (
        <input
          className="nopan"
          aria-label={`Filter the fields of ${asset.name}`}
          placeholder={`Filter ${filter.total.toLocaleString("en")} fields`}
          defaultValue={filter.text}
          onChange={(event) => expand(asset.urn, event.target.value)}
        />
      )}
      {rows.map(({ urn, name, onPath }) => (
        <button
          key={urn}
          className={`field-row nopan${onPath ? " lit" : ""}`}
          title={name}
          aria-pressed={urn === field}
          onClick={() => chooseField(urn === field ? "" : urn)}
        >
          <span className="clip">{name}</span>
        </button>
      ))}
    </div>
  );
}
