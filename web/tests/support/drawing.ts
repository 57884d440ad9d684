import { expect, type Page } from "@playwright/test";

export const card = (page: Page, name: string) => page.locator(".canvas").getByRole("group", { name, exact: true });

export const settled = (page: Page) => expect(page.locator(".canvas")).toHaveAttribute("aria-busy", "false");

/** What the browser drew wrongly: a line through a card or ending at none, boxes that overlap, text that spills. */
export async function flawsOf(page: Page) {
  await settled(page);
  return page.locator(".sheet").evaluate((sheet) => {
    const zoom = new DOMMatrix(getComputedStyle(sheet).transform).a;
    const boxesOf = (selector: string) =>
      [...sheet.querySelectorAll(selector)].map((element) => ({
        element,
        name: element.textContent.slice(0, 40),
        box: (element.querySelector(".body") ?? element).getBoundingClientRect(),
      }));
    const holds = (box: DOMRect, { x, y }: { x: number; y: number }, slack: number) =>
      x > box.left - slack * zoom &&
      x < box.right + slack * zoom &&
      y > box.top - slack * zoom &&
      y < box.bottom + slack * zoom;
    const cards = boxesOf("[data-card]");
    const flaws = new Set<string>();
    for (const line of sheet.querySelectorAll<SVGPathElement>(".wire .line")) {
      const [length, toScreen, name] = [
        line.getTotalLength(),
        line.getScreenCTM() ?? undefined,
        line.parentNode?.textContent,
      ];
      const at = (distance: number) => line.getPointAtLength(distance).matrixTransform(toScreen);
      for (const end of [at(0), at(length)])
        if (!cards.some(({ box }) => holds(box, end, 2))) flaws.add(`${name} dangles`);
      for (let distance = 0; distance < length; distance += 20) {
        const point = at(distance);
        const crossed = cards.find(({ box }) => holds(box, point, -2));
        if (crossed) flaws.add(`${name} crosses ${crossed.name}`);
      }
    }
    const boxes = [...cards, ...boxesOf(".makers")];
    boxes.forEach(({ element, name, box }, index) => {
      for (const { name: otherName, box: other } of boxes.slice(0, index)) {
        const isApart =
          box.right <= other.left || other.right <= box.left || box.bottom <= other.top || other.bottom <= box.top;
        if (!isApart) flaws.add(`${name} overlaps ${otherName}`);
      }
      for (const text of element.querySelectorAll("a, small, text, .card-row")) {
        const range = document.createRange();
        range.selectNodeContents(text);
        if (range.getBoundingClientRect().right > box.right + 1) flaws.add(`${text.textContent} spills out of ${name}`);
      }
    });
    return [...flaws];
  });
}

/** Whether a card lies wholly inside the canvas, and at what zoom. */
export const viewOf = (page: Page, name: string) =>
  card(page, name).evaluate((element) => {
    const [box, canvas] = [element, element.closest(".canvas") ?? element].map((one) =>
      one.getBoundingClientRect(),
    ) as [DOMRect, DOMRect];
    return {
      isInside:
        box.left >= canvas.left && box.right <= canvas.right && box.top >= canvas.top && box.bottom <= canvas.bottom,
      zoom: new DOMMatrix(getComputedStyle(element.closest(".sheet") ?? element).transform).a,
    };
  });

export const expectInView = (page: Page, name: string) =>
  expect.poll(async () => (await viewOf(page, name)).isInside, `${name} is in view`).toBe(true);

/** A seeded source of whole numbers below a bound. */
export function randomFrom(seed: number) {
  return (bound: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % bound;
  };
}
