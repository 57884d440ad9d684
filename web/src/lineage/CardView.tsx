import { placeOf } from "../asset/describe";
import { classes } from "../drawing/Wire";
import type { AssetRefFragment, Direction } from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import { Icon } from "../ui/Icon";
import type { Card } from "./cards";
import type { Model } from "./model";
import { branchOf, type Branch } from "./useWalks";

export interface Actions {
  field: string;
  chooseField: (urn: string) => void;
  /** Lists a card's rows that match the filter. Without one, it folds a table's fields away. */
  list: (card: string, filter: string | undefined) => void;
  toggleBranch: (branch: Branch) => void;
  pin: (urn: string) => void;
  nameAll: (edge: string) => void;
}

interface Props {
  card: Card;
  actions: Actions;
}

export function CardView({ card, isStart, model, actions }: Props & { isStart: boolean; model: Model }) {
  const { place, name, dimmed } = card;
  const branch = (direction: Direction) => <BranchButton {...{ card, direction, model, actions }} />;
  return (
    <div
      className={classes({ "lineage-card": true, start: isStart, crowd: "members" in place, dimmed })}
      role="group"
      aria-label={name}
    >
      {branch("UPSTREAM")}
      {"asset" in place ? (
        <AssetCard card={card} asset={place.asset} actions={actions} />
      ) : (
        <GroupCard card={card} members={place.members} actions={actions} />
      )}
      {branch("DOWNSTREAM")}
    </div>
  );
}

function BranchButton({ card, direction, model, actions }: Props & { direction: Direction; model: Model }) {
  const branch = branchOf(direction, card.id);
  const isOpen = model.opened.has(branch);
  const unseen = model.unseen.get(branch) ?? 0;
  if (!isOpen && unseen === 0) return null;
  const side = direction.toLowerCase();
  return (
    <button
      className={`branch ${side}`}
      aria-label={`More ${side} of ${card.name}`}
      title={isOpen ? "Close again" : `Follow ${unseen.toLocaleString("en")} more ${side}`}
      aria-expanded={isOpen}
      onClick={() => actions.toggleBranch(branch)}
    >
      {isOpen ? "−" : `+${unseen > 99 ? "" : unseen}`}
    </button>
  );
}

function RowFilter({ card: { id, name, filter }, noun, actions }: Props & { noun: string }) {
  return (
    filter && (
      <input
        aria-label={noun ? `Filter the ${noun} of ${name}` : `Filter ${name}`}
        placeholder={noun ? `Filter ${filter.total.toLocaleString("en")} ${noun}` : "Filter by name"}
        defaultValue={filter.text}
        onChange={(event) => actions.list(id, event.target.value)}
      />
    )
  );
}

function AssetCard({ card, asset, actions }: Props & { asset: AssetRefFragment }) {
  const { field, chooseField, list } = actions;
  return (
    <>
      <div className="head">
        <Icon name={asset.__typename} />
        <Link to={paths.asset(asset.urn)} className="name" title={asset.name} aria-label={asset.name}>
          {card.label}
        </Link>
        <small title={placeOf(asset)}>{card.caption}</small>
        {asset.__typename === "Table" && (
          <button
            className="quiet"
            aria-label={`Fields of ${asset.name}`}
            title="Fields"
            aria-expanded={card.listsFields}
            onClick={() => list(asset.urn, card.listsFields ? undefined : "")}
          >
            <Icon name={card.listsFields ? "up" : "down"} />
          </button>
        )}
      </div>
      <RowFilter card={card} noun="fields" actions={actions} />
      {card.rows.map(({ urn, name, label, onPath }) => (
        <button
          key={urn}
          className={classes({ "card-row": true, lit: onPath })}
          title={name}
          aria-label={name}
          aria-pressed={urn === field}
          onClick={() => chooseField(urn === field ? "" : urn)}
        >
          {label}
        </button>
      ))}
    </>
  );
}

function GroupCard({ card, members, actions }: Props & { members: AssetRefFragment[] }) {
  const unlisted = (card.filter?.matches ?? 0) - card.rows.length;
  const rest = unlisted > 0 && `and ${unlisted.toLocaleString("en")} more`;
  return (
    <>
      <div className="head">
        <Icon name="group" />
        <span className="name">{card.label}</span>
        <small>{card.caption}</small>
      </div>
      <RowFilter card={card} noun="" actions={actions} />
      {card.rows.map(({ urn, name, label, onPath }) => {
        const member = members.find((one) => one.urn === urn);
        return (
          <button
            key={urn}
            className={classes({ "card-row": true, member: true, lit: onPath })}
            title={member && `${name}: ${placeOf(member)}`}
            aria-label={`Give ${name} its own card`}
            onClick={() => actions.pin(urn)}
          >
            {member && <Icon name={member.__typename} />}
            {label}
            <Icon name="plus" />
          </button>
        );
      })}
      <small className="card-row rest" role="status">
        {card.rows.length === 0 ? "Nothing matches" : rest}
      </small>
    </>
  );
}
