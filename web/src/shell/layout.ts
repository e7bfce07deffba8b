import { create } from "zustand";
import { persist } from "zustand/middleware";

export type Theme = "system" | "light" | "dark";

interface Layout {
  theme: Theme;
  sidebar: boolean;
  /** The detail pane's share of the width, in percent. */
  detailShare: number;
  collapseAfterSearch: boolean;
}

export const useLayout = create<Layout>()(
  persist(
    (): Layout => ({ theme: "system", sidebar: true, detailShare: 38, collapseAfterSearch: false }),
    { name: "ksift.layout" },
  ),
);

function applyTheme({ theme }: Layout) {
  document.documentElement.dataset.theme = theme;
}

applyTheme(useLayout.getState());
useLayout.subscribe(applyTheme);
