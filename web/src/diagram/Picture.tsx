import { memo, type Ref } from "react";
import type { Point } from "../drawing/geometry";
import { classes, Wire } from "../drawing/Wire";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import { framePadding, type Drawing } from "./arrange";
import { headHeight, middleOfRow, padding, textLeft, type Card } from "./cards";
import { isOutside, type Key } from "./schema";

export const marks = {
  primary: "M5 0a2.5 2.5 0 1 0-5 0 2.5 2.5 0 0 0 5 0h6v2.5M8.5 0v2",
  foreign: "M1 -3.5v2a2.5 2.5 0 0 0 2.5 2.5h6M7 -1.5 9.5 1 7 3.5",
};

export const describeKey = ({ from, fields, to, referencedFields }: Key) =>
  `${from.name} (${fields.join(", ")}) → ${to} (${referencedFields.join(", ")})`;

interface Props {
  drawing: Drawing;
  centre?: string;
  ref: Ref<SVGSVGElement>;
}

/** The whole diagram as plain SVG, so that what is saved is what is shown. */
export const Picture = memo(function Picture({ drawing: { width, height, frames }, centre, ref }: Props) {
  return (
    <svg ref={ref} className="picture" width={width} height={height}>
      {frames.map(({ x, y, width, height, label, cards, lines }, index) => (
        <g key={index}>
          {label && (
            <>
              <rect className="frame" x={x} y={y} width={width} height={height} rx={14} />
              <text className="frame-title" x={x + framePadding} y={y + framePadding + 12}>
                {label}
              </text>
            </>
          )}
          <g aria-hidden>
            {lines.map(({ key, points }, index) => (
              <Wire
                key={index}
                points={points}
                title={describeKey(key)}
                className={classes({ dashed: key.isOptional })}
              />
            ))}
          </g>
          {cards.map((card) => (
            <TableCard key={card.id} card={card} isCentre={card.id === centre} />
          ))}
        </g>
      ))}
    </svg>
  );
});

function TableCard({ card, isCentre }: { card: Card & Point; isCentre: boolean }) {
  const { x, y, width, height, table, rows } = card;
  return (
    <g
      className={classes({ "table-card": true, centre: isCentre, outside: isOutside(table) })}
      transform={`translate(${x} ${y})`}
      role="group"
      aria-label={table.name}
      data-card={table.name}
    >
      <rect className="body" width={width} height={height} rx={7} />
      <Link to={paths.asset(table.urn, isCentre ? "" : "diagram")} aria-label={table.name}>
        <title>{table.name}</title>
        <text className="table-name" x={padding} y={19}>
          {card.label}
        </text>
      </Link>
      <g className="details">
        <text className="note" x={padding} y={35}>
          {card.caption}
        </text>
        {rows.length > 0 && <path className="rule" d={`M0 ${headHeight}h${width}`} />}
        {rows.map((row, index) => (
          <RowView key={index} row={row} y={middleOfRow(index)} width={width} />
        ))}
      </g>
    </g>
  );
}

function RowView({ row, y, width }: { row: Card["rows"][number]; y: number; width: number }) {
  const { fields, label, note, type, isPrimary, isForeign, named } = row;
  const mark = isPrimary ? "primary" : isForeign && "foreign";
  const noteText = note && (
    <text className="note" x={width - padding} y={4} textAnchor="end">
      {note}
    </text>
  );
  return (
    <g transform={`translate(0 ${y})`}>
      <title>{named ? describeKey(named) : `${fields.join(", ")} ${type}`}</title>
      {mark && <path className={`mark ${mark}`} transform={`translate(${padding} 0)`} d={marks[mark]} />}
      <text x={textLeft} y={4}>
        {label}
      </text>
      {named?.target ? (
        <Link to={paths.asset(named.target.urn, "diagram")} aria-label={`Refers to ${named.to}`}>
          {noteText}
        </Link>
      ) : (
        noteText
      )}
    </g>
  );
}
