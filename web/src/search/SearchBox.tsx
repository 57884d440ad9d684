import { keepPreviousData } from "@tanstack/react-query";
import { useEffect, useId, useRef, useState, type KeyboardEvent } from "react";
import { useApi } from "../api/queries";
import { meaningOf, placeOf } from "../asset/describe";
import { SearchDocument } from "../generated/graphql";
import { paths } from "../shell/paths";
import { navigate } from "../shell/router";
import { Icon } from "../ui/Icon";
import { sentence } from "../ui/sentence";
import { count } from "../ui/text";
import { Highlighted } from "./Highlighted";

export function SearchBox() {
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(0);
  const text = typed.trim();
  const { data, error, isPlaceholderData } = useApi(
    SearchDocument,
    { text, first: 8 },
    { enabled: text !== "", placeholderData: keepPreviousData },
  );
  const hits = data?.page.nodes ?? [];
  const targets = [...hits.map(({ urn }) => paths.asset(urn)), paths.search({ q: text })];
  const shown = open && text !== "" && Boolean(data ?? error);

  const go = (to: string | undefined) => {
    setTyped("");
    setEntered(false);
    if (to) navigate(to);
  };
  // Enter may come before the answer to the last letter does, and must not open an earlier answer's hit.
  const [entered, setEntered] = useState(false);
  useEffect(() => {
    if (entered && (error || (data && !isPlaceholderData))) go(targets[active]);
  });
  useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [id, active]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      setOpen(true);
      setActive((active + (event.key === "ArrowDown" ? 1 : targets.length - 1)) % targets.length);
    } else if (event.key === "Enter") {
      setEntered(text !== "");
    } else if (event.key === "Escape") {
      if (shown) setOpen(false);
      else input.current?.blur();
    }
  };
  const option = (index: number) => ({
    id: `${id}-${index}`,
    role: "option",
    "aria-selected": index === active,
    onMouseMove: () => setActive(index),
    onClick: () => go(targets[index]),
  });

  return (
    <div className="search-box search-input" role="search">
      <Icon name="search" />
      <input
        ref={input}
        role="combobox"
        aria-label="Search the catalog"
        aria-expanded={shown}
        aria-controls={id}
        aria-autocomplete="list"
        aria-activedescendant={shown ? `${id}-${active}` : undefined}
        placeholder="Search tables, fields, jobs, dashboards"
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        value={typed}
        onChange={(event) => {
          setTyped(event.target.value);
          setActive(0);
          setEntered(false);
          setOpen(true);
        }}
        onFocus={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={onKeyDown}
      />
      <kbd aria-hidden>/</kbd>
      <ul id={id} role="listbox" aria-label="Results" hidden={!shown} onMouseDown={(event) => event.preventDefault()}>
        {hits.map((hit, index) => (
          <li key={hit.urn} {...option(index)}>
            <Icon name={hit.__typename} />
            <span className="name clip">
              <Highlighted text={hit.name} match={text} />
            </span>
            <span className="muted clip">{placeOf(hit)}</span>
            {meaningOf(hit) && <span className="about-hit muted clip">{meaningOf(hit)}</span>}
          </li>
        ))}
        <li className="all muted" {...option(hits.length)}>
          {error
            ? sentence(error.message)
            : data?.page.totalCount
              ? `See ${count(data.page.totalCount, "result")}${data.page.partial ? " with some of the words: none has all" : ""}`
              : "Nothing that is recorded matches"}
        </li>
      </ul>
    </div>
  );
}
