import type { AssetFragment } from "../generated/graphql";
import { paths } from "../shell/paths";
import { Link } from "../shell/router";
import { Description } from "./Description";
import { SourceTexts } from "./SourceTexts";

export function Tags({ tags = [] }: { tags?: string[] }) {
  return tags.map((tag) => (
    <Link key={tag} to={paths.search({ tag })} className="tag">
      {tag}
    </Link>
  ));
}

const shortened = (text: string) => text.replace(/^(.{160}).{20,}/su, "$1…");

/** A description within a row of a list. */
export function Meaning({ text, tags = [] }: { text: string | null | undefined; tags?: string[] }) {
  if (!text && tags.length === 0) return null;
  return (
    <div className="meaning">
      {text && <span>{shortened(text)}</span>}
      <Tags tags={tags} />
    </div>
  );
}

/** What people wrote about an asset, beside what its source says. */
export function About({ asset }: { asset: AssetFragment }) {
  return (
    <div className="about card">
      <Description asset={asset} />
      <SourceTexts asset={asset} />
    </div>
  );
}
