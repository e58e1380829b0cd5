import type { Result } from "../result/result.js";
import { renderText } from "./text.js";

export function renderHtml(result: Result): string {
  const summary = renderText(result).replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `<!doctype html><meta charset="utf-8"><title>lobscore</title><pre>${summary}</pre>\n`;
}
