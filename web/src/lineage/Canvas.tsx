import { Background, Controls, ReactFlow, useReactFlow } from "@xyflow/react";
import "@xyflow/react/dist/base.css";
import { useEffect, useRef, type RefObject } from "react";
import { CardView } from "./CardView";
import type { Card, Wire } from "./layout";
import "./lineage.css";
import { WireView } from "./WireView";

const nodeTypes = { default: CardView };
const edgeTypes = { default: WireView };
const fit = { padding: { x: "28px", top: "24px", bottom: "56px" }, maxZoom: 1 } as const;
const legibleZoom = 0.6;

/** Frames the graph when its size changes; one too large to read is centred on the card in use. */
function Framing({ cards, lastUsed }: { cards: Card[]; lastUsed: RefObject<string | null> }) {
  const flow = useReactFlow<Card>();
  const shape = cards.map(({ data }) => data.filter?.total ?? data.rows.length).join();
  useEffect(() => {
    void flow.fitView(fit).then(() => {
      if (flow.getZoom() >= legibleZoom) return;
      const centre = flow.getNode(lastUsed.current ?? "") ?? flow.getNodes().find(({ data }) => data.isStart);
      void flow.fitView({ nodes: centre && [centre], maxZoom: 0.75 });
    });
  }, [flow, shape, lastUsed]);
  return null;
}

export function Canvas({ cards, wires }: { cards: Card[]; wires: Wire[] }) {
  const lastUsed = useRef<string>(null);
  return (
    <div className="canvas card">
      <ReactFlow
        nodes={cards}
        edges={wires}
        nodeTypes={nodeTypes}
        edgeTypes={edgeTypes}
        minZoom={0.1}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        zoomOnScroll={false}
        zoomOnDoubleClick={false}
        preventScrolling={false}
        panActivationKeyCode={null}
        onNodeClick={(_, { id }) => (lastUsed.current = id)}
      >
        <Background gap={20} />
        <Controls showInteractive={false} orientation="horizontal" fitViewOptions={fit} />
        <Framing cards={cards} lastUsed={lastUsed} />
      </ReactFlow>
    </div>
  );
}
