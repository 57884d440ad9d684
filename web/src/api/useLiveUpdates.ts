import { createClient } from "graphql-sse";
import { useEffect } from "react";
import { SchemaChangedDocument } from "../generated/graphql";
import { callerHeaders } from "./client";
import { reloadAll } from "./queries";

const settleMilliseconds = 300;

/** Reloads what is on screen when a version is recorded. */
export function useLiveUpdates() {
  useEffect(() => {
    let stop: (() => void) | undefined;
    let timer: number | undefined;
    const next = () => {
      timer ??= window.setTimeout(() => {
        timer = undefined;
        void reloadAll();
      }, settleMilliseconds);
    };
    // Versions may have been recorded while the stream was broken.
    const connected = (again: boolean) => again && next();
    const client = createClient({ url: "/graphql", headers: callerHeaders, retryAttempts: 8, on: { connected } });
    // A browser opens six HTTP/1.1 connections to a host at most, so a hidden tab gives its own back.
    const follow = () => {
      stop?.();
      const ended = () => undefined; // Queries report a server that is gone, and the next focus subscribes again.
      stop = document.hidden
        ? undefined
        : client.subscribe({ query: SchemaChangedDocument.toString() }, { next, error: ended, complete: ended });
    };
    follow();
    document.addEventListener("visibilitychange", follow);
    return () => {
      document.removeEventListener("visibilitychange", follow);
      clearTimeout(timer);
      stop?.();
    };
  }, []);
}
