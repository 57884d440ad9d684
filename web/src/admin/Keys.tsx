import { request } from "../api/client";
import { useAction, useApi } from "../api/queries";
import { CreateKeyDocument, KeysDocument, RevokeKeyDocument, type Role } from "../generated/graphql";
import { ActionButton } from "../ui/ActionButton";
import { DataTable } from "../ui/DataTable";
import { Form, Labelled, oneOf, type FormValue } from "../ui/Form";
import { Loaded } from "../ui/Loaded";
import { Badge, ErrorNotice, Notice } from "../ui/Notice";
import { Section } from "../ui/Page";
import { label } from "../ui/text";
import { Time } from "../ui/Time";

const roles: Role[] = ["READER", "EDITOR", "PRODUCER", "ADMIN"];
const rights: Record<Role, string> = {
  READER: "reads and checks mappings",
  EDITOR: "also annotates and pulls",
  PRODUCER: "only sends lineage",
  ADMIN: "also manages sources and keys",
};

function NewKey() {
  const create = useAction(
    async (value: FormValue) =>
      (await request(CreateKeyDocument, { name: value("name").trim(), role: oneOf(roles, value("role")) ?? "READER" }))
        .createApiKey,
  );
  const made = create.data;
  return (
    <Section title="New key">
      <Form
        className="card padded inline-form"
        onSubmit={(value, form) => create.isPending || create.mutate(value, { onSuccess: () => form.reset() })}
      >
        <Labelled label="Name">
          <input name="name" required autoComplete="off" placeholder="Who or what it is for" />
        </Labelled>
        <Labelled label="Role">
          <select name="role">
            {roles.map((role) => (
              <option key={role} value={role}>
                {label(role)}: {rights[role]}
              </option>
            ))}
          </select>
        </Labelled>
        <button className="primary" aria-disabled={create.isPending}>
          Make the key
        </button>
      </Form>
      <ErrorNotice error={create.error} />
      {made && (
        <Notice
          tone="good"
          title={`Copy the key ${made.key.name} now: it is shown this once`}
          actions={
            <>
              {isSecureContext && (
                <ActionButton action={() => navigator.clipboard.writeText(made.token)}>Copy</ActionButton>
              )}
              <button onClick={() => create.reset()}>Done</button>
            </>
          }
        >
          <code className="token">{made.token}</code>
        </Notice>
      )}
    </Section>
  );
}

export function Keys() {
  const query = useApi(KeysDocument, {}, { select: ({ tenant }) => tenant.apiKeys ?? [] });
  const revoke = ({ id, name }: { id: string; name: string }) => (
    <ActionButton
      key={id}
      className="quiet"
      aria-label={`Revoke ${name}`}
      action={() => request(RevokeKeyDocument, { id })}
      confirm={{
        question: `Revoke ${name}?`,
        consequence: "Whatever uses it stops working at once, and whoever signed in with it is signed out.",
      }}
    >
      Revoke
    </ActionButton>
  );
  return (
    <>
      <NewKey />
      <Section title="Keys" total={query.data?.length}>
        <Loaded query={query}>
          {(keys) => (
            <DataTable
              label="Keys"
              rows={keys}
              empty="This tenant has no key"
              columns={[
                { title: "Name", width: "2fr", cell: (key) => <span className="name">{key.name}</span> },
                { title: "Role", width: "1fr", cell: (key) => <Badge>{label(key.role)}</Badge> },
                { title: "Made", width: "1fr", cell: (key) => <Time at={key.createdAt} /> },
                { title: "Actions", width: "5rem", cell: revoke },
              ]}
            />
          )}
        </Loaded>
      </Section>
    </>
  );
}
