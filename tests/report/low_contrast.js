// The texts of the page whose contrast with their background is under 4.5 to 1, as WCAG 2 defines it.
() => {
  const luminance = (colour) => {
    const [r, g, b] = colour.match(/[\d.]+/g).map((c) => (c / 255 <= 0.04045 ? c / 255 / 12.92 : ((c / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const background = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? background(node.parentElement) : colour;
  };
  const hasText = (node) => [...node.childNodes].some((child) => child.nodeType === Node.TEXT_NODE && child.data.trim());
  return [...document.querySelectorAll("body *:not(script, noscript, option, title)")].filter(hasText).filter((node) => {
    const colour = getComputedStyle(node)[node instanceof SVGElement ? "fill" : "color"];
    const [dark, light] = [colour, background(node)].map(luminance).sort((a, b) => a - b);
    return !((light + 0.05) / (dark + 0.05) >= 4.5);
  }).map((node) => node.textContent);
}
