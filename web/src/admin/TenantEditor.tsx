import { found, request } from "../api/client";
import { queryClient, sessionKey } from "../api/queries";
import { listTenants, loadSession } from "../api/session";
import { EditDialog } from "../edit/EditDialog";
import { changesOf } from "../edit/fields";
import { Input, TextArea } from "../edit/Inputs";
import { useEdit } from "../edit/useEdit";
import { useSave } from "../edit/useSave";
import { UpdateTenantDocument } from "../generated/graphql";
import { splitList } from "../ui/text";
import { networksHint, tenantFields } from "./TenantForm";

export type Tenant = Awaited<ReturnType<typeof listTenants>>[number];

const seenOf = ({ name, allowedNetworks, revision }: Tenant) => ({
  revision,
  values: { name, allowedNetworks: allowedNetworks.join(", ") },
});

export function TenantEditor({ tenant, onClose }: { tenant: Tenant; onClose: () => void }) {
  const { slug, revision } = tenant;
  const edit = useEdit(`tenant/${slug}`, tenantFields, seenOf(tenant).values);
  const save = useSave(edit, {
    revision,
    async reload() {
      const latest = (await listTenants()).find((tenant) => tenant.slug === slug);
      return seenOf(found(latest, "tenant"));
    },
    async send(edit, revision) {
      const networks = changesOf(edit)("allowedNetworks");
      const input = {
        name: changesOf(edit)("name"),
        allowedNetworks: networks === undefined ? null : splitList(networks),
      };
      await request(UpdateTenantDocument, { slug, input, revision });
      queryClient.setQueryData(sessionKey, await loadSession());
    },
  });
  return (
    <EditDialog title={`Settings of ${slug}`} {...{ edit, save, onClose }}>
      <Input edit={edit} name="name" placeholder={slug} />
      <TextArea edit={edit} name="allowedNetworks" className="mono" rows={3} placeholder="None" hint={networksHint} />
    </EditDialog>
  );
}
