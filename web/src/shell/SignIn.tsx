import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { signIn } from "../api/session";
import { Form, Labelled } from "../ui/Form";
import { ErrorNotice } from "../ui/Notice";
import logo from "./logo.svg";

export function Welcome({ title, children }: { title: string; children: ReactNode }) {
  return (
    <main className="welcome card stack">
      <img src={logo} alt="" width={36} height={36} />
      <h1>{title}</h1>
      {children}
    </main>
  );
}

export function SignIn({ linkError }: { linkError?: Error }) {
  const attempt = useMutation({ mutationFn: signIn, onSuccess: () => location.reload() });
  return (
    <Welcome title="Sign in to schemagate">
      <Form onSubmit={(value) => attempt.mutate(value("key"))}>
        <Labelled
          label="Key"
          hint="An admin of your tenant makes keys. The operator’s is in operator.key, in the data folder."
        >
          <input name="key" type="password" autoComplete="current-password" required autoFocus />
        </Labelled>
        <ErrorNotice error={attempt.isIdle ? linkError : attempt.error} />
        <button className="primary" disabled={attempt.isPending}>
          Sign in
        </button>
      </Form>
    </Welcome>
  );
}
