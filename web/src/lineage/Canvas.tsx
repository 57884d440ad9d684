import { Background, Controls, ReactFlow, useReactFlow } from "@xyflow/react";
import "@xyflow/react/dist/base.css";
import { useEffect } from "react";
import { CardView } from "./CardView";
import type { Card, Wire } from "./layout";
import "./lineage.css";
import { WireView } from "./WireView";

const nodeTypes = { default: CardView };
const edgeTypes = { default: WireView };
const fit = { padding: 0.06, maxZoom: 1 };
const legibleZoom = 0.6;

/** Frames the graph when its size changes; one that is too large to read is centred on its start. */
function Framing({ cards }: { cards: Card[] }) {
  const flow = useReactFlow<Card>();
  const shape = cards.map(({ data }) => data.filter?.total ?? data.rows.length).join();
  useEffect(() => {
    void flow.fitView(fit).then(() => {
      if (flow.getZoom() < legibleZoom)
        void flow.fitView({ nodes: flow.getNodes().filter(({ data }) => data.isStart), maxZoom: 0.75 });
    });
  }, [flow, shape]);
  return null;
}

export function Canvas({ cards, wires }: { cards: Card[]; wires: Wire[] }) {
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
        onlyRenderVisibleElements={cards.length > 100}
      >
        <Background gap={20} />
        <Controls showInteractive={false} fitViewOptions={fit} />
        <Framing cards={cards} />
      </ReactFlow>
    </div>
  );
}
