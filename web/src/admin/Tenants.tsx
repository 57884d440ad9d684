import { useState } from "react";
import { request } from "../api/client";
import { DeleteTenantDocument } from "../generated/graphql";
import { useTenants } from "../shell/Account";
import { useSession } from "../shell/SessionGate";
import { ActionButton } from "../ui/ActionButton";
import { DataTable } from "../ui/DataTable";
import { Loaded } from "../ui/Loaded";
import { Section } from "../ui/Page";
import { TenantEditor, type Tenant } from "./TenantEditor";
import { TenantForm } from "./TenantForm";

export function Tenants() {
  const query = useTenants();
  const current = useSession().tenant.slug;
  const [editedSlug, setEditedSlug] = useState<string>();
  const edited = query.data?.find(({ slug }) => slug === editedSlug);
  const remove = async (slug: string) => {
    await request(DeleteTenantDocument, { slug });
    if (slug === current) location.assign("/admin/tenants");
  };
  const actions = ({ slug }: Tenant) => (
    <div className="row">
      <button className="quiet" aria-label={`Edit ${slug}`} onClick={() => setEditedSlug(slug)}>
        Edit
      </button>
      <ActionButton
        className="quiet"
        aria-label={`Delete ${slug}`}
        action={() => remove(slug)}
        confirm={{
          question: `Delete the tenant ${slug}?`,
          consequence:
            "Its keys, connections, history, annotations, mappings and lineage are deleted for good. Its databases are not touched.",
        }}
      >
        Delete
      </ActionButton>
    </div>
  );
  return (
    <>
      <Section title="Tenants" total={query.data?.length}>
        <Loaded query={query}>
          {(tenants) => (
            <DataTable
              label="Tenants"
              rows={tenants}
              empty="There is no tenant"
              columns={[
                { title: "Slug", width: "1fr", cell: (tenant) => <span className="name">{tenant.slug}</span> },
                { title: "Name", width: "1fr", cell: (tenant) => tenant.name },
                {
                  title: "Allowed networks",
                  width: "1.5fr",
                  cell: (tenant) => <code>{tenant.allowedNetworks.join(", ")}</code>,
                },
                { title: "Actions", width: "8.5rem", cell: actions },
              ]}
            />
          )}
        </Loaded>
      </Section>
      <Section title="New tenant">
        <div className="card padded narrow">
          <TenantForm />
        </div>
      </Section>
      {edited && <TenantEditor tenant={edited} onClose={() => setEditedSlug(undefined)} />}
    </>
  );
}
