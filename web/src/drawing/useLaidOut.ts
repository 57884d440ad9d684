import { useEffect, useState } from "react";

/** Lays a model out whenever it changes, as a query that Loaded can show. The last drawing stays until the next is ready. */
export function useLaidOut<Model, Drawing>(
  model: Model,
  arrange: (model: Model, signal: AbortSignal) => Promise<Drawing>,
) {
  const [result, setResult] = useState<{ of?: Model; data?: Drawing; error?: Error }>({});
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const outdated = new AbortController();
    arrange(model, outdated.signal).then(
      (data) => outdated.signal.aborted || setResult({ of: model, data }),
      (error: unknown) => outdated.signal.aborted || setResult({ of: model, error: error as Error }),
    );
    return () => outdated.abort();
  }, [model, arrange, attempt]);
  return {
    data: result.data,
    error: result.error ?? null,
    isBusy: result.of !== model,
    refetch: () => setAttempt(attempt + 1),
  };
}
