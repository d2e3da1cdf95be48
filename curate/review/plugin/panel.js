// The wall's place inside FiftyOne. The wall is plain DOM that is already running (see wall/dock.js), so this panel
// only gives it a home and tells it what FiftyOne is showing.
(() => {
  const { React, recoil, __fos__: fos, __fop__: plugins, curateWall: wall } = window;

  // These suspend while FiftyOne loads a view, and the wall must stay on screen meanwhile.
  function ViewReporter() {
    const stages = recoil.useRecoilValue(fos.view);
    const filters = recoil.useRecoilValue(fos.filters);
    const extended = recoil.useRecoilValue(fos.extendedStages);
    const setView = fos.useSetView();
    const clearFilters = recoil.useResetRecoilState(fos.filters);
    const clearPlotSelection = fos.useResetExtendedSelection();
    const [sidebar, showSidebar] = recoil.useRecoilState(fos.sidebarVisible(false));
    wall.reportSpaces(recoil.useRecoilValue(fos.sessionSpaces));
    React.useEffect(() => wall.reportSidebar(sidebar, showSidebar), [sidebar, showSidebar]);
    React.useEffect(() => {
      wall.report({ stages, filters, extended }, { setView, clearFilters, clearPlotSelection });
    }, [stages, filters, extended, setView, clearFilters, clearPlotSelection]);
    return null;
  }

  function WallPanel() {
    const home = React.useRef(null);
    React.useLayoutEffect(() => {
      wall.dock(home.current);
      return wall.undock;
    }, []);
    return React.createElement(
      React.Fragment,
      null,
      React.createElement("div", { ref: home, className: "curate-home" }),
      React.createElement(React.Suspense, { fallback: null }, React.createElement(ViewReporter)),
    );
  }

  plugins.registerComponent({
    name: "CurateWall",
    label: "Review",
    type: plugins.PluginComponentType.Panel,
    component: WallPanel,
    activator: () => true,
  });
})();
