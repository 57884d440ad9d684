import { useLayoutEffect, useMemo, useRef } from "react";
import type { Camera } from "../drawing/camera";
import { Canvas } from "../drawing/Canvas";
import { around, placed } from "../drawing/geometry";
import { layOut, type Routed } from "../drawing/layout";
import { useLaidOut } from "../drawing/useLaidOut";
import { classes, LegendEntry, Wire, WireSample } from "../drawing/Wire";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import { Icon } from "../ui/Icon";
import { Loaded } from "../ui/Loaded";
import { CardView, type Actions } from "./CardView";
import type { Edge } from "./edges";
import "./lineage.css";
import type { Model } from "./model";

const legibleZoom = 0.6;

const runsBack = ({ points }: Routed<Edge>) => (points.at(-1)?.x ?? 0) < (points[0]?.x ?? 0);

async function arrange(model: Model) {
  const hasLabels = model.edges.some(({ label }) => label);
  // Labels take a column of their own. Unless every edge has one, cards stand in that column too, and widen it.
  const labelled = model.edges.map((edge) => ({ ...edge, label: edge.label ?? { width: 1, height: 1 } }));
  const { lines, ...rest } = await layOut(model.cards, hasLabels ? labelled : model.edges, hasLabels ? 22 : 64);
  return { ...model, ...rest, lines: lines.map((line) => ({ ...line, returns: runsBack(line) && line.isInCycle() })) };
}

type Drawing = Awaited<ReturnType<typeof arrange>>;
type Line = Drawing["lines"][number];

export function Graph({ model, isLoading, actions }: { model: Model; isLoading: boolean; actions: Actions }) {
  const laidOut = useLaidOut(model, arrange);
  return (
    <Loaded query={laidOut}>
      {(drawing) => <DrawnGraph drawing={drawing} isBusy={isLoading || laidOut.isBusy} actions={actions} />}
    </Loaded>
  );
}

/** Frames each new drawing. In one too large for that, the card in use keeps its place, and what is new comes into view. */
function useFraming({ width, height, shapes }: Drawing) {
  const cameraRef = useRef<Camera>(null);
  const inUseRef = useRef<string>(null);
  const before = useRef<Drawing["shapes"]>([]);
  const framing = useMemo(
    () => ({ size: { width, height }, home: around(shapes.slice(0, 1)), leastZoom: legibleZoom }),
    [width, height, shapes],
  );
  useLayoutEffect(() => {
    const camera = cameraRef.current;
    const old = new Map(before.current.map((card) => [card.id, card]));
    before.current = shapes;
    const card = shapes.find(({ id }) => id === inUseRef.current) ?? shapes[0];
    const was = card && old.get(card.id);
    if (!was || (!camera?.wasMoved() && camera?.fits(framing))) return camera?.frame(framing);
    camera?.hold(was, card);
    const added = shapes.filter(({ id }) => !old.has(id));
    if (added.length === 0) return;
    camera?.reveal(around(added));
    camera?.reveal(around(added.slice(0, 1)));
  }, [shapes, framing]);
  return { cameraRef, inUseRef, framing };
}

function DrawnGraph({ drawing, isBusy, actions }: { drawing: Drawing; isBusy: boolean; actions: Actions }) {
  const { cameraRef, inUseRef, framing } = useFraming(drawing);
  const { width, height, shapes, lines } = drawing;
  // A member's row goes when it gets its own card, and the focus goes to that card.
  const pinnedRef = useRef<string>(null);
  const pin = (urn: string) => {
    pinnedRef.current = urn;
    actions.pin(urn);
  };
  const takeFocus = (id: string) => (element: HTMLElement | null) => {
    if (!element || pinnedRef.current !== id) return;
    pinnedRef.current = null;
    element.querySelector("a")?.focus({ preventScroll: true });
  };
  // Where lines share a trunk, the last one shows.
  const rank = ({ lit, returns }: Line) => Number(lit) * 2 + Number(!returns);
  const looks = ({ lit, dimmed, indirect, stale, returns }: Line) =>
    classes({ lit, dimmed, dashed: indirect, stale, returns });
  return (
    <Canvas label="Lineage graph" cameraRef={cameraRef} framing={framing} isBusy={isBusy} legend={<Legend />}>
      <svg width={width} height={height} aria-hidden>
        {lines
          .toSorted((a, b) => rank(a) - rank(b))
          .map((edge) => (
            <Wire key={edge.id} points={edge.points} title={edge.title} className={looks(edge)} />
          ))}
      </svg>
      {shapes.map((card, index) => (
        <div
          key={card.id}
          ref={takeFocus(card.id)}
          data-card
          style={placed(card)}
          onFocus={() => (inUseRef.current = card.id)}
          onPointerDown={() => (inUseRef.current = card.id)}
        >
          <CardView card={card} isStart={index === 0} model={drawing} actions={{ ...actions, pin }} />
        </div>
      ))}
      {lines.map((edge) => (
        <Makers key={edge.id} edge={edge} nameAll={() => actions.nameAll(edge.id)} />
      ))}
    </Canvas>
  );
}

function Makers({
  edge: { label, labelAt, makers, unnamed, dimmed },
  nameAll,
}: {
  edge: Routed<Edge>;
  nameAll: () => void;
}) {
  return (
    label &&
    makers.length > 0 && (
      <div className={classes({ makers: true, dimmed })} style={placed({ ...label, ...labelAt })}>
        {makers.map(({ asset, label }) => (
          <Link key={asset.urn} to={paths.asset(asset.urn)} title={asset.name} aria-label={asset.name}>
            <Icon name={asset.__typename} />
            {label}
          </Link>
        ))}
        {unnamed > 0 && (
          <button onClick={nameAll}>
            <Icon name="down" />
            {unnamed} more
          </button>
        )}
      </div>
    )
  );
}

function Legend() {
  return (
    <>
      <LegendEntry sample={<WireSample />}>Feeds</LegendEntry>
      <LegendEntry sample={<WireSample className="dashed" />}>Joins, filters, or is read in code</LegendEntry>
      <LegendEntry sample={<WireSample className="returns" backwards />}>Feeds back, in a cycle</LegendEntry>
      <LegendEntry sample={<WireSample className="stale" />}>Names a field that is gone</LegendEntry>
      <LegendEntry sample={<WireSample className="lit" />}>The field’s path</LegendEntry>
      <LegendEntry sample={<span className="branch">+2</span>}>More to follow</LegendEntry>
    </>
  );
}
