import { useMemo, useRef, useState, type ReactNode, type RefObject, type SyntheticEvent } from "react";
import { Canvas } from "../drawing/Canvas";
import { around, placed, type Box } from "../drawing/geometry";
import { useLaidOut } from "../drawing/useLaidOut";
import { classes, LegendEntry, Wire, WireSample } from "../drawing/Wire";
import { useParameter } from "../shell/router";
import { download } from "../ui/download";
import { Choice } from "../ui/Form";
import { Loaded } from "../ui/Loaded";
import { count } from "../ui/text";
import { arrange, type Drawing } from "./arrange";
import "./diagram.css";
import { Keys } from "./Keys";
import { marks, Picture } from "./Picture";
import type { Schema } from "./schema";
import { svgFile } from "./svgFile";
import { readingZoom, useFraming } from "./useFraming";

interface Props {
  /** What the saved file is named after. */
  subject: string;
  schema: Schema;
  centre?: string;
  /** Goes before the diagram's own controls. */
  controls: ReactNode;
  /** Shown in place of the diagram. */
  instead?: ReactNode;
  caveat?: ReactNode;
}

export function Diagram({ subject, schema, centre, controls, instead, caveat }: Props) {
  const [shown, setShown] = useParameter("fields");
  const allFields = shown === "all";
  const model = useMemo(() => ({ ...schema, allFields, centre }), [schema, allFields, centre]);
  const laidOut = useLaidOut(model, arrange);
  const pictureRef = useRef<SVGSVGElement>(null);
  const save = () =>
    pictureRef.current && download(`diagram-${subject}.svg`, "image/svg+xml", svgFile(pictureRef.current, subject));
  return (
    <>
      <div className="stack">
        <div className="row spread">
          <div className="row">{controls}</div>
          <div className="row">
            <Choice
              label="Fields"
              value={allFields ? "all" : ""}
              onChange={setShown}
              options={[
                ["", "Keys"],
                ["all", "All fields"],
              ]}
            />
            <button disabled={Boolean(instead) || laidOut.isBusy} onClick={save}>
              Save as SVG
            </button>
          </div>
        </div>
        {caveat}
        {instead || (
          <Loaded query={laidOut}>
            {(drawing) => <DrawnDiagram {...{ drawing, centre, pictureRef }} isBusy={laidOut.isBusy} />}
          </Loaded>
        )}
      </div>
      {!instead && <Keys keys={schema.keys} />}
    </>
  );
}

interface DrawnProps {
  drawing: Drawing;
  centre?: string;
  isBusy: boolean;
  pictureRef: RefObject<SVGSVGElement | null>;
}

function DrawnDiagram({ drawing, centre, isBusy, pictureRef }: DrawnProps) {
  const { cameraRef, framing } = useFraming(drawing, centre);
  const [pointedAt, setPointedAt] = useState<string>();
  const point = ({ target }: SyntheticEvent) =>
    setPointedAt((target as Element).closest("[data-card]")?.getAttribute("data-card") ?? undefined);
  const visit = (cards: Box[]) => {
    // Its sign is about to go, and the focus would be lost with it.
    pictureRef.current?.closest<HTMLElement>(".canvas")?.focus({ preventScroll: true });
    cameraRef.current?.visit({ ...framing, home: around(cards), leastZoom: readingZoom });
  };
  return (
    <Canvas label="Diagram" cameraRef={cameraRef} framing={framing} isBusy={isBusy} legend={<Legend />}>
      <div onPointerOver={point} onFocus={point} onPointerLeave={() => setPointedAt(undefined)}>
        <div className="signs">
          {drawing.frames.map(
            (frame, index) =>
              frame.title && (
                <button
                  key={index}
                  style={placed(frame)}
                  aria-label={`${frame.title}, ${count(frame.cards.length, "table")}`}
                  onClick={() => visit(frame.cards)}
                >
                  <span>
                    <strong>{frame.title.replace(/[_.]/g, "$&\u200B")}</strong>{" "}
                    <small>{count(frame.cards.length, "table")}</small>
                  </span>
                </button>
              ),
          )}
        </div>
        <Picture ref={pictureRef} drawing={drawing} centre={centre} />
      </div>
      {pointedAt !== undefined && <Highlight drawing={drawing} table={pointedAt} />}
    </Canvas>
  );
}

/** Lights one table's keys and neighbours, in a layer of its own, so that the picture is not drawn again. */
function Highlight({ drawing: { width, height, frames, cards, keys }, table }: { drawing: Drawing; table: string }) {
  const own = new Set(keys.filter(({ from, to }) => from.name === table || to === table));
  const names = new Set([table, ...[...own].flatMap(({ from, to }) => [from.name, to])]);
  const lines = frames.flatMap((frame) => frame.lines).filter(({ key }) => own.has(key));
  const lit = cards.filter(({ id }) => names.has(id));
  return (
    <svg className="highlight" width={width} height={height} aria-hidden>
      {lines.map(({ key, points }, index) => (
        <Wire key={index} points={points} className={classes({ lit: true, dashed: key.isOptional })} />
      ))}
      {lit.map(({ id, x, y, width, height }) => (
        <rect key={id} x={x} y={y} width={width} height={height} rx={7} />
      ))}
    </svg>
  );
}

function Legend() {
  const mark = (name: keyof typeof marks) => (
    <svg width={14} height={12} viewBox="-1 -6 14 12">
      <path className={`mark ${name}`} d={marks[name]} />
    </svg>
  );
  return (
    <>
      <LegendEntry sample={mark("primary")}>Primary key</LegendEntry>
      <LegendEntry sample={mark("foreign")}>Foreign key</LegendEntry>
      <LegendEntry sample={<WireSample />}>Refers to</LegendEntry>
      <LegendEntry sample={<WireSample className="dashed" />}>May be null</LegendEntry>
      <LegendEntry sample={<span className="named-sample">→ name</span>}>
        Refers to a table not drawn beside it
      </LegendEntry>
      <LegendEntry sample={<span className="outside-sample" />}>Outside the chosen tables</LegendEntry>
    </>
  );
}
