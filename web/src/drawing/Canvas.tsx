import {
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useRef,
  type FocusEvent,
  type KeyboardEvent,
  type ReactNode,
  type RefObject,
} from "react";
import { Icon } from "../ui/Icon";
import { cameraOf, type Camera, type Framing } from "./camera";
import "./drawing.css";

const stride = 80;
const zoomStep = 1.4;

interface Props {
  label: string;
  /** Filled in before the owner's layout effects run, in which it frames each new drawing. */
  cameraRef: RefObject<Camera | null>;
  framing: Framing;
  isBusy: boolean;
  legend: ReactNode;
  children: ReactNode;
}

/** A window on a drawing, moved by pointer, touch or keyboard. */
export function Canvas({ label, cameraRef, framing, isBusy, legend, children }: Props) {
  const whole = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLDivElement>(null);
  const sheet = useRef<HTMLDivElement>(null);
  const end = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (canvas.current && sheet.current) cameraRef.current = cameraOf(canvas.current, sheet.current);
  }, [cameraRef]);

  const onResize = useEffectEvent(() => cameraRef.current?.wasMoved() || cameraRef.current?.frame(framing));
  useEffect(() => {
    const observer = new ResizeObserver(() => onResize());
    if (canvas.current) observer.observe(canvas.current);
    return () => observer.disconnect();
  }, []);

  const zoomIn = () => cameraRef.current?.zoomBy(zoomStep);
  const zoomOut = () => cameraRef.current?.zoomBy(1 / zoomStep);
  const showAll = () => cameraRef.current?.visit({ ...framing, home: { x: 0, y: 0, ...framing.size }, leastZoom: 0 });
  const toggleFullScreen = () =>
    document.fullscreenElement ? document.exitFullscreen() : whole.current?.requestFullscreen();
  const onKeyDown = (event: KeyboardEvent) => {
    const pan = (x: number, y: number) => () => cameraRef.current?.pan({ x, y });
    const action = {
      ArrowLeft: pan(stride, 0),
      ArrowRight: pan(-stride, 0),
      ArrowUp: pan(0, stride),
      ArrowDown: pan(0, -stride),
      "+": zoomIn,
      "=": zoomIn,
      "-": zoomOut,
      "0": showAll,
    }[event.key];
    if (!action || event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  };
  const followFocus = ({ target }: FocusEvent) => {
    if (!target.matches(":focus-visible")) return;
    cameraRef.current?.revealElement(target.closest("[data-card]") ?? target);
    cameraRef.current?.revealElement(target);
  };
  return (
    <div ref={whole} className="drawing card">
      <div className="window">
        <div className="camera-controls">
          <button aria-label="Zoom in" title="Zoom in (+)" onClick={zoomIn}>
            <Icon name="plus" />
          </button>
          <button aria-label="Zoom out" title="Zoom out (−)" onClick={zoomOut}>
            <Icon name="minus" />
          </button>
          <button aria-label="Show all" title="Show all (0)" onClick={showAll}>
            <Icon name="frame" />
          </button>
          {document.fullscreenEnabled && (
            <button aria-label="Full screen" title="Full screen" onClick={() => void toggleFullScreen()}>
              <Icon name="enlarge" />
            </button>
          )}
          <button className="skip" onClick={() => end.current?.focus()}>
            Skip the drawing
          </button>
        </div>
        <div
          ref={canvas}
          className="canvas"
          role="group"
          aria-label={label}
          aria-description="The arrow keys move it, and + and − zoom."
          aria-busy={isBusy}
          tabIndex={0}
          onKeyDown={onKeyDown}
        >
          <div ref={sheet} className="sheet" onFocus={followFocus}>
            {children}
          </div>
        </div>
      </div>
      <div ref={end} className="legend" role="list" aria-label="Legend" tabIndex={-1}>
        {legend}
      </div>
    </div>
  );
}
