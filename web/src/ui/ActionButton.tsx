import { useState, type ComponentProps, type ReactNode } from "react";
import { useAction } from "../api/queries";
import { Dialog } from "./Dialog";
import { ErrorNotice } from "./Notice";

interface Props extends ComponentProps<"button"> {
  action: () => Promise<unknown>;
  /** Asked first, for what cannot be undone. */
  confirm?: { question: string; consequence: string; details?: ReactNode };
}

export function ActionButton({ action, confirm, children, ...rest }: Props) {
  const [asking, setAsking] = useState(false);
  const { mutate, reset, isPending, error } = useAction(action);
  const run = () => {
    if (!isPending) mutate(undefined, { onSuccess: () => setAsking(false) });
  };
  const close = () => {
    setAsking(false);
    reset();
  };
  return (
    <>
      <button type="button" {...rest} aria-disabled={isPending} onClick={confirm ? () => setAsking(true) : run}>
        {children}
      </button>
      {(asking || error) && (
        <Dialog title={confirm?.question ?? "That did not work"} onClose={close}>
          {confirm && <p>{confirm.consequence}</p>}
          {confirm?.details}
          <ErrorNotice error={error} />
          <div className="row end">
            <button type="button" onClick={close}>
              {confirm ? "Cancel" : "Close"}
            </button>
            {confirm && (
              <button type="button" className="danger" aria-disabled={isPending} onClick={run}>
                {children}
              </button>
            )}
          </div>
        </Dialog>
      )}
    </>
  );
}
