import { capitalized } from "../ui/text";
import { Uses } from "./Code";
import type { AssetOf } from "./describe";
import { Properties } from "./Properties";

const typeNames: Record<string, string> = { ml: "Machine learning" };

export function ExposureOverview({ exposure }: { exposure: AssetOf<"Exposure"> }) {
  const { exposureType: type, address } = exposure;
  return (
    <>
      <Properties
        title="Declaration"
        values={{
          Title: exposure.label,
          Kind: type && (typeNames[type] ?? capitalized(type)),
          Address: address && /^https?:\/\//i.test(address) && (
            <a href={address} target="_blank" rel="noreferrer">
              {address} ↗
            </a>
          ),
          Contact: exposure.ownerEmail,
        }}
      />
      <Uses
        dependencies={exposure.dependencies}
        empty="Its project names no table for it"
        about="dbt names no fields for an exposure, so it may use any field of these."
      />
    </>
  );
}
