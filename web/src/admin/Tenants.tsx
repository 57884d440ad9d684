import { useTenants } from "../shell/Account";
import { DataTable } from "../ui/DataTable";
import { Loaded } from "../ui/Loaded";
import { Section } from "../ui/Page";
import { TenantForm } from "./TenantForm";

export function Tenants() {
  const query = useTenants();
  return (
    <div className="columns">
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
              ]}
            />
          )}
        </Loaded>
      </Section>
      <Section title="New tenant">
        <div className="card padded">
          <TenantForm />
        </div>
      </Section>
    </div>
  );
}
