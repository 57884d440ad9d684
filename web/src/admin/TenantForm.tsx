import { request } from "../api/client";
import { useAction } from "../api/queries";
import { switchTenant } from "../api/session";
import { listField } from "../edit/fields";
import { CreateTenantDocument } from "../generated/graphql";
import { Form, Labelled, type FormValue } from "../ui/Form";
import { ErrorNotice } from "../ui/Notice";
import { splitList } from "../ui/text";

export const tenantFields = { name: { label: "Name" }, allowedNetworks: listField("Allowed networks") };

export const networksHint = "CIDR ranges that the tenant’s own admins may connect to, with commas between.";

export function TenantForm() {
  const create = useAction(async (value: FormValue) => {
    const input = {
      slug: value("slug").trim(),
      name: value("name").trim() || undefined,
      allowedNetworks: splitList(value("networks")),
    };
    switchTenant((await request(CreateTenantDocument, { input })).createTenant.slug);
  });
  return (
    <Form onSubmit={(value) => create.mutate(value)}>
      <div className="pair">
        <Labelled label="Slug" hint="Lower-case letters, digits, underscores and hyphens.">
          <input name="slug" required autoComplete="off" />
        </Labelled>
        <Labelled label="Name">
          <input name="name" autoComplete="off" />
        </Labelled>
      </div>
      <Labelled label="Allowed networks" hint={networksHint}>
        <input name="networks" placeholder="None" />
      </Labelled>
      <ErrorNotice error={create.error} />
      <div className="row">
        <button className="primary" aria-disabled={create.isPending}>
          Make the tenant
        </button>
      </div>
    </Form>
  );
}
