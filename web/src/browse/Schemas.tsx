import { paths } from "../shell/paths";
import { Link, useParameter } from "../shell/router";
import type { Outline } from "./outline";

// A database with a schema for each customer has thousands, which only a menu can hold.
const mostLinks = 40;

export function Schemas({ connection, namespaces }: { connection: string } & Pick<Outline, "namespaces">) {
  const [schema, setSchema] = useParameter("schema");
  const [show] = useParameter("show");
  const total = namespaces.reduce((sum, { tableCount }) => sum + tableCount, 0);
  const choices = [{ name: "", tableCount: total }, ...namespaces].map(({ name, tableCount }) => ({
    name,
    title: name || "All schemas",
    tables: tableCount.toLocaleString("en"),
  }));
  return (
    <nav className="schemas" aria-label="Schemas">
      {namespaces.length <= mostLinks && (
        <ul>
          {choices.map(({ name, title, tables }) => (
            <li key={name}>
              <Link to={paths.schema(connection, name, show)} aria-current={name === schema ? "page" : undefined}>
                <span>{title}</span>
                <small title="Tables and views">{tables}</small>
              </Link>
            </li>
          ))}
        </ul>
      )}
      <select aria-label="Schema" value={schema} onChange={(event) => setSchema(event.target.value)}>
        {choices.map(({ name, title, tables }) => (
          <option key={name} value={name}>
            {title} ({tables})
          </option>
        ))}
      </select>
    </nav>
  );
}
