import { useWindowVirtualizer } from "@tanstack/react-virtual";
import { useLayoutEffect, useRef, useState, type ReactNode } from "react";
import { Empty } from "./Notice";

interface Column<Row> {
  title: string;
  /** A track of a CSS grid. */
  width: string;
  cell: (row: Row) => ReactNode;
}

interface Props<Row> {
  label: string;
  rows: Row[];
  columns: (Column<Row> | false)[];
  empty: string;
  /** Leaves the titles to screen readers. */
  bare?: boolean;
}

// Up to here all rows are drawn, so that the browser's own search and printing see them.
const mostPlainRows = 150;

/** A table of any length: of a long one, only the rows near the screen exist. */
export function DataTable<Row>({ label, rows, columns: given, empty, bare }: Props<Row>) {
  const columns = given.filter((column) => column !== false);
  if (rows.length === 0) return <Empty title={empty} />;
  const style = {
    gridTemplateColumns: columns.map(({ width }) => (width.endsWith("fr") ? `minmax(0, ${width})` : width)).join(" "),
  };
  const draw = (index: number, ref?: (element: Element | null) => void) => (
    <div key={index} ref={ref} role="row" data-index={index} aria-rowindex={index + 2} style={style}>
      {columns.map(({ title, cell }) => (
        <div key={title} role="cell">
          {cell(rows[index] as Row)}
        </div>
      ))}
    </div>
  );
  return (
    <div className="data-table card" role="table" aria-label={label} aria-rowcount={rows.length + 1}>
      <div className={bare ? "unseen" : "titles"} role="row" aria-rowindex={1} style={style}>
        {columns.map(({ title }) => (
          <div key={title} role="columnheader">
            {title}
          </div>
        ))}
      </div>
      {rows.length > mostPlainRows ? (
        <NearbyRows count={rows.length} draw={draw} />
      ) : (
        <div role="rowgroup">{rows.map((_, index) => draw(index))}</div>
      )}
    </div>
  );
}

function NearbyRows({
  count,
  draw,
}: {
  count: number;
  draw: (index: number, ref: (element: Element | null) => void) => ReactNode;
}) {
  const body = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  useLayoutEffect(() => {
    // Whatever moves the table down the page also changes the page's height.
    const observer = new ResizeObserver(() =>
      setTop(Math.round((body.current?.getBoundingClientRect().top ?? 0) + scrollY)),
    );
    observer.observe(document.body);
    return () => observer.disconnect();
  }, []);
  const virtualizer = useWindowVirtualizer({
    count,
    estimateSize: () => 41,
    overscan: 12,
    scrollMargin: top,
    useFlushSync: false,
  });
  const items = virtualizer.getVirtualItems();
  return (
    <div
      ref={body}
      role="rowgroup"
      className="virtual"
      style={{ height: virtualizer.getTotalSize(), paddingTop: (items[0]?.start ?? top) - top }}
    >
      {items.map(({ index }) => draw(index, virtualizer.measureElement))}
    </div>
  );
}
