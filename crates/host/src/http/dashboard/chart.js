// Bars by day. Widths are percentages, so a chart fits any window and its text keeps its size.

import { h, svg } from "./dom.js";
import { counted, table } from "./widgets.js";

/** @typedef {{ rule: string, byDay: number[] }} Series */

const PLOT = { top: 10, height: 170, labels: 26 };
const COLOURS = 4;

/** @param {number[]} numbers */
export function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

/** @param {string} day As YYYY-MM-DD. */
function dayName(day) {
  return new Date(day).toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
}

/**
 * Round whole numbers, from zero to at least `peak`.
 * @param {number} peak
 */
function ticks(peak) {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(peak / 4, 1)));
  const step = [1, 2, 5, 10].map((factor) => factor * magnitude).find((size) => size * 4 >= peak);
  return Array.from({ length: Math.ceil(peak / step) + 1 }, (_, index) => index * step);
}

/**
 * The class that colours the rule of this rank.
 * @param {number} rank
 */
function colour(rank) {
  return rank < COLOURS ? `series-${rank}` : "series-rest";
}

/**
 * Stacked bars with a legend, and the same numbers as a table.
 * @param {string[]} days
 * @param {Series[]} rules The busiest first, and with at least one hit.
 */
export function chart(days, rules) {
  const byDay = (some) => days.map((_, day) => sum(some.map((it) => it.byDay[day])));
  const series = rules.slice(0, COLOURS);
  if (rules.length > COLOURS) series.push({ rule: "other rules", byDay: byDay(rules.slice(COLOURS)) });
  const totals = byDay(rules);
  const peak = Math.max(...totals);
  const scale = ticks(peak);
  const y = (count) => PLOT.top + PLOT.height * (1 - count / scale.at(-1));
  const x = (day) => `${(100 * day) / days.length}%`;
  const parts = (day) => series.filter((it) => it.byDay[day]).map((it) => `${it.rule}: ${it.byDay[day]}`);

  const gridLine = (count) => [
    svg("line", { x2: "100%", y1: y(count), y2: y(count) }),
    svg("text", { x: -8, y: y(count) + 4, "text-anchor": "end" }, count.toLocaleString("en", { notation: "compact" })),
  ];
  const bar = (date, day) => {
    let stacked = 0;
    const blocks = series.map(({ byDay: counts }, rank) => {
      stacked += counts[day];
      const box = { x: x(day + 0.14), width: x(0.72), y: y(stacked), height: y(0) - y(counts[day]) };
      return counts[day] > 0 && svg("rect", { class: colour(rank), rx: 2, ...box });
    });
    const label = { x: x(day + 0.5), y: y(0) + 20, "text-anchor": "middle" };
    const isLabelled = (days.length - 1 - day) % 7 === 0;
    const tip = svg("title", {}, [dayName(date), ...parts(day)].join("\n"));
    return svg("g", {}, tip, blocks, isLabelled && svg("text", label, dayName(date)));
  };

  const busiest = dayName(days[totals.indexOf(peak)]);
  const summary = `${counted(sum(totals), "hit")} in ${days.length} days. The most in a day was ${peak}, on ${busiest}.`;
  const frame = { role: "img", "aria-label": summary, height: PLOT.top + PLOT.height + PLOT.labels };
  const lines = days.map((date, day) => [dayName(date), totals[day], parts(day).join(", ")]);
  return [
    h("ul.legend", {}, series.map(({ rule }, rank) => h("li", {}, h("i", { class: colour(rank) }), rule))),
    svg("svg.chart", frame, scale.map(gridLine), days.map(bar)),
    h("details.aside", {}, h("summary", {}, "Show as a table"), table(["Day", "Hits", "Rules"], lines.toReversed())),
  ];
}

/**
 * The shape of one rule's days, to stand beside its count.
 * @param {number[]} counts
 * @param {number} rank
 */
export function sparkline(counts, rank) {
  const peak = Math.max(1, ...counts);
  const bars = counts.map((count, day) => {
    const height = 1 + (17 * count) / peak;
    return svg("rect", { class: count ? colour(rank) : "series-none", x: day * 4, y: 18 - height, width: 3, height });
  });
  return svg("svg.sparkline", { viewBox: `0 0 ${counts.length * 4} 18`, "aria-hidden": "true" }, bars);
}
