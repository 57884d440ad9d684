import { useImperativeHandle, useMemo, useRef, type Ref } from "react";
import type { Tone } from "../ui/Notice";

export interface Mark {
  line: number;
  tone: Tone;
}

export interface SqlEditorHandle {
  /** Selects a line, counted from 1, and brings it into view. */
  showLine: (line: number) => void;
}

interface Props {
  ref: Ref<SqlEditorHandle>;
  value: string;
  /** Of two on one line, the later shows. */
  marks: Mark[];
  onChange: (value: string) => void;
  onSubmit: () => void;
}

const example = "alter table orders drop column total_cents;";
const lineHeight = 21;

/** The text area grows with its text, so that its numbers and marks scroll with it in one box. */
export function SqlEditor({ ref, value, marks, onChange, onSubmit }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const area = useRef<HTMLTextAreaElement>(null);
  const lines = value.split("\n");
  const numbers = useMemo(
    () => Array.from({ length: lines.length }, (_, index) => index + 1).join("\n"),
    [lines.length],
  );
  useImperativeHandle(ref, () => ({
    showLine(line) {
      const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
      area.current?.focus({ preventScroll: true });
      area.current?.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0), "backward");
      box.current?.scrollTo({ top: line * lineHeight - box.current.clientHeight / 2 });
      box.current?.scrollIntoView({ block: "nearest" });
    },
  }));
  return (
    <div ref={box} className="sql-editor card mono" style={{ lineHeight: `${lineHeight}px` }}>
      <div className="line-numbers" aria-hidden>
        {numbers}
      </div>
      {[...new Map(marks.map(({ line, tone }) => [line, tone]))].map(([line, tone]) => (
        <div key={line} className={`line-mark ${tone}`} data-line={line} style={{ top: `${line - 1}lh` }} />
      ))}
      <textarea
        ref={area}
        aria-label="SQL"
        rows={lines.length + 1}
        wrap="off"
        spellCheck={false}
        autoCapitalize="off"
        placeholder={example}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && onSubmit()}
      />
    </div>
  );
}
