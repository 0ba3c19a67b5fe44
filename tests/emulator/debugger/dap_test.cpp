#include "tests/emulator/debugger/dap_client.hpp"

namespace kernscope::core::test {
namespace {

std::string kernel_file(const std::string& name) {
  return project_file("tests/emulator/debugger/kernels/" + name);
}

Json breakpoints_in(const std::string& file, const Json& list) {
  return {{"source", {{"path", file}}}, {"breakpoints", list}};
}

class Dap : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cu") SKIP_WITHOUT_NVRTC();
  }

  static Json configuration(const std::string& name) {
    return {{"program", kernel_file(name + (GetParam() == "cu" ? "_cuda.toml" : ".toml"))}};
  }

  Json break_at(const Json& list) {
    return client.ask("setBreakpoints",
                      breakpoints_in(kernel_file("tour." + GetParam()), list))["breakpoints"];
  }

  void run_to_item_11() {
    client.launch(configuration("tour"));
    break_at({{{"line", 21}, {"condition", "i == 11"}}});
    client.move("configurationDone");
  }

  DapClient client;
};

TEST_P(Dap, StopsAtABreakpointWithWorkItemsAsThreads) {
  client.launch(configuration("tour"));
  const Json placed = break_at({{{"line", 19}, {"condition", "workitem 9 if n == 4"}},
                                {{"line", 99}},
                                {{"line", 21}, {"condition", "nope"}}});
  EXPECT_EQ(placed[0]["line"], 20);
  EXPECT_EQ(placed[1]["verified"], false);
  EXPECT_THAT(placed[2]["message"].get<std::string>(), HasSubstr("unknown name 'nope'"));
  client.ask("setExceptionBreakpoints", {{"filters", Json::array()}});
  const Json stop = client.move("configurationDone");
  EXPECT_EQ(stop["reason"], "breakpoint");
  EXPECT_EQ(stop["hitBreakpointIds"], Json{placed[0]["id"]});
  EXPECT_EQ(client.top_frame()["source"]["path"], kernel_file("tour." + GetParam()));

  const Json threads = client.ask("threads")["threads"];
  ASSERT_EQ(threads.size(), 4U);
  EXPECT_EQ(threads[1]["id"], client.thread);
  EXPECT_THAT(threads[1]["name"].get<std::string>(), HasSubstr("work-item 9"));
  client.thread = threads[3]["id"];
  EXPECT_EQ(client.evaluate("i"), "11");
  EXPECT_EQ(client.move("next")["threadId"], threads[3]["id"]);
  EXPECT_EQ(client.top_frame()["line"], 21);

  break_at(Json::array());
  EXPECT_EQ(client.ask("continue", {{"threadId", client.thread}})["allThreadsContinued"], true);
  EXPECT_EQ(client.event("exited")["exitCode"], 0);
  client.event("terminated");
  client.ask("disconnect");
  EXPECT_EQ(client.finish(), 0);
}

TEST_P(Dap, StepsInOutAndBack) {
  run_to_item_11();
  std::vector<int> lines;
  for (const char* command : {"stepIn", "stepIn", "stepOut", "next", "stepBack", "stepBack", "stepOut",
                              "next", "reverseContinue"}) {
    client.move(command);
    lines.push_back(client.top_frame()["line"]);
  }
  EXPECT_THAT(lines, ElementsAre(9, 4, 9, 10, 9, 9, 21, 22, 21));
  EXPECT_EQ(client.evaluate("tile[3]"), "<never written>");
}

TEST_P(Dap, OpensAndSetsVariables) {
  run_to_item_11();
  auto locals = client.variables("Locals");
  EXPECT_EQ(locals["v"]["type"], "float4");
  EXPECT_EQ(client.variables(locals["v"]["variablesReference"])["x"]["value"], "11");
  const Json hits = client.variables(locals["probe"]["variablesReference"])["hits"];
  EXPECT_EQ(hits["indexedVariables"], 3);
  EXPECT_EQ(client.variables(hits["variablesReference"])["[2]"]["evaluateName"], "probe.hits[2]");

  const Json in = client.variables("Arguments")["in"];
  EXPECT_EQ(in["value"], "&in[0]");
  auto page =
      client.variables(in["variablesReference"], {{"filter", "indexed"}, {"start", 10}, {"count", 2}});
  EXPECT_EQ(page.size(), 2U);
  EXPECT_EQ(page["[11]"]["value"], "11");
  EXPECT_THAT(client.variables(in["variablesReference"], {{"filter", "named"}}), IsEmpty());
  EXPECT_EQ(client.variables("Locals", {{"format", {{"hex", true}}}})["i"]["value"], "0xb");
  EXPECT_EQ(client.variables("Globals and buffers")["out"]["indexedVariables"], 4);

  EXPECT_EQ(client.ask("setVariable", {{"variablesReference", in["variablesReference"]},
                                       {"name", "[2]"},
                                       {"value", "1.5"}})["value"],
            "1.5");
  EXPECT_EQ(client.ask(
                "setVariable",
                {{"variablesReference", client.scope("Locals")}, {"name", "i"}, {"value", "1 + 1"}})["value"],
            "2");
  client.ask("setExpression",
             {{"expression", "probe.at.y"}, {"value", "100"}, {"frameId", client.top_frame()["id"]}});
  client.move("next");
  EXPECT_EQ(client.evaluate("tile[lane]"), "102.25");
  EXPECT_THAT(client.output, HasSubstr("races are not looked for"));
}

TEST_P(Dap, StopsAtDataAndFunctionBreakpoints) {
  run_to_item_11();
  const Json out = client.variables("Globals and buffers")["out"]["variablesReference"];
  const Json info = client.ask("dataBreakpointInfo", {{"variablesReference", out}, {"name", "[3]"}});
  EXPECT_EQ(info["accessTypes"].size(), 3U);
  EXPECT_EQ(client.ask("dataBreakpointInfo", {{"name", "1 + 1"}})["dataId"], nullptr);
  const Json wanted{{"breakpoints", {{{"dataId", info["dataId"]}, {"accessType", "write"}}}}};
  const Json placed = client.ask("setDataBreakpoints", wanted)["breakpoints"];
  EXPECT_EQ(client.ask("setDataBreakpoints", wanted)["breakpoints"], placed);
  EXPECT_EQ(client.move("continue")["reason"], "data breakpoint");
  EXPECT_THAT(client.output, HasSubstr("out[3] changes from <never written> to 738"));
  EXPECT_EQ(client.move("reverseContinue")["reason"], "data breakpoint");
  EXPECT_EQ(client.top_frame()["line"], 29);

  client.ask("setDataBreakpoints", {{"breakpoints", Json::array()}});
  client.ask("setFunctionBreakpoints", {{"breakpoints", {{{"name", "halve"}}}}});
  client.move("continue");
  EXPECT_EQ(client.top_frame()["name"], "halve");
}

TEST_P(Dap, StopsAtFindingsAndTakesThePromptsCommands) {
  client.launch(configuration("faults"));
  EXPECT_EQ(client.move("configurationDone")["reason"], "exception");
  EXPECT_EQ(client.ask("exceptionInfo", {{"threadId", client.thread}})["exceptionId"], "data-race");
  EXPECT_EQ(client.top_frame()["line"], 7);
  client.evaluate("`race");
  client.event("stopped");
  EXPECT_EQ(client.top_frame()["line"], 6);
  EXPECT_THAT(client.evaluate("`lanes i"), HasSubstr("3"));
  client.move("continue");
  EXPECT_THAT(client.move("continue")["text"].get<std::string>(), HasSubstr("writes out[8]"));
  EXPECT_EQ(client.evaluate("i"), "7");
  client.ask("continue", {{"threadId", client.thread}});
  EXPECT_EQ(client.event("exited")["exitCode"], 1);
  EXPECT_THAT(client.output, AllOf(HasSubstr("next is fetched\n"), HasSubstr("[mismatch]")));
}

INSTANTIATE_TEST_SUITE_P(Source, Dap, testing::Values("cl", "cu"),
                         [](const auto& info) { return info.param; });

TEST(DapSession, CountsLinesAsTheClientDoes) {
  DapClient client;
  client.launch(
      {{"program", "tour.toml"}, {"cwd", kernel_file("")}, {"stopOnEntry", true}, {"wholeGroup", true}},
      {{"linesStartAt1", false}});
  client.ask("setBreakpoints", breakpoints_in(kernel_file("tour.cl"), {{{"line", 17}}}));
  EXPECT_EQ(client.move("configurationDone")["reason"], "entry");
  EXPECT_EQ(client.top_frame()["line"], 15);
  client.move("continue");
  EXPECT_EQ(client.top_frame()["line"], 17);
  client.move("next");
  client.thread = 4;
  EXPECT_EQ(client.evaluate("v.x"), "3");
}

TEST(DapSession, CanBeConfiguredBeforeItsLaunch) {
  DapClient client;
  client.ask("initialize", {{"adapterID", "kernscope"}});
  client.event("initialized");
  const Json early = client.ask("setBreakpoints",
                                breakpoints_in(kernel_file("tour.cl"), {{{"line", 23}}}))["breakpoints"][0];
  EXPECT_EQ(early["verified"], false);
  client.ask("configurationDone");
  client.ask("launch", {{"program", kernel_file("tour.toml")}});
  const Json placed = client.event("breakpoint")["breakpoint"];
  EXPECT_EQ(placed["id"], early["id"]);
  EXPECT_EQ(placed["line"], 24);
  EXPECT_EQ(client.event("stopped")["hitBreakpointIds"], Json{early["id"]});
}

TEST(DapSession, PausesAndTakesBreakpointsWhileAKernelRuns) {
  Scratch scratch;
  DapClient client;
  client.launch({{"program", write_launch(scratch, "endless", R"(kernel void k(global uint* out) {
    for (uint turn = 0; turn != 1; turn += 2)
      out[0] = turn;
  })",
                                          "[buffers.out]\ntype = 'uint'\nshape = [1]\n[[launch]]\nkernel = "
                                          "'k'\nglobal = [1]\nargs = ['out']")}});
  client.ask("configurationDone");
  client.thread = client.ask("threads")["threads"][0]["id"];
  EXPECT_EQ(client.move("pause")["reason"], "pause");
  client.ask("continue", {{"threadId", client.thread}});
  client.ask("setBreakpoints", breakpoints_in(scratch.path("endless.cl"), {{{"line", 3}}}));
  EXPECT_EQ(client.event("stopped")["reason"], "breakpoint");
  client.ask("setBreakpoints", breakpoints_in(scratch.path("endless.cl"), Json::array()));
  client.ask("continue", {{"threadId", client.thread}});
  client.ask("disconnect");
  EXPECT_EQ(client.finish(), 0);
}

TEST(DapSession, CountsColumnsAsEditorsDo) {
  const auto column_after = [](const std::string& comment) {
    Scratch scratch;
    DapClient client;
    client.launch({{"program", write_launch(scratch, "k",
                                            "kernel void k() {\n/*" + comment + "*/ volatile int x = 1;\n}",
                                            "[[launch]]\nkernel = 'k'\nglobal = [1]")}});
    client.ask("setBreakpoints", breakpoints_in(scratch.path("k.cl"), {{{"line", 2}}}));
    client.move("configurationDone");
    return client.top_frame()["column"].get<int>();
  };
  const int plain = column_after("abcd");
  EXPECT_GT(plain, 8);
  EXPECT_EQ(column_after("é€😀"), plain);
}

TEST(DapSession, RefusesWrongRequestsAndGoesOn) {
  Scratch scratch;
  DapClient client;
  EXPECT_THAT(client.refusal("stackTrace", {{"threadId", 1}}), HasSubstr("nothing has been launched"));
  EXPECT_THAT(client.refusal("attach"), HasSubstr("'attach' is not supported"));
  EXPECT_THAT(client.refusal("launch"), HasSubstr("program"));
  EXPECT_THAT(client.refusal("launch", {{"program", 5}}), HasSubstr("arguments of 'launch'"));
  EXPECT_THAT(client.refusal("launch", {{"program", write_launch(scratch, "bad", "kernel void k() { oops; }",
                                                                 "[[launch]]\nkernel = 'k'\nglobal = [1]")}}),
              HasSubstr("bad.cl:1:19"));
  client.launch({{"program", kernel_file("tour.toml")}, {"stopOnEntry", true}});
  client.move("configurationDone");
  EXPECT_THAT(client.refusal("evaluate", {{"expression", "n +"}}), HasSubstr("expected a value"));
  EXPECT_THAT(client.refusal("variables", {{"variablesReference", 99}}), HasSubstr("99"));
  EXPECT_THAT(client.refusal("next", {{"threadId", 99}}), HasSubstr("thread 99"));
  EXPECT_THAT(client.refusal("setBreakpoints", breakpoints_in("tour.cl", {{{"line", "x"}}})),
              HasSubstr("arguments"));
  EXPECT_EQ(client.evaluate("n"), "4");
  client.ask("terminate");
  client.event("terminated");
  EXPECT_EQ(client.finish(), 0);
}

TEST(DapSession, EndsWithAMessageIfTheStreamIsNotTheProtocols) {
  for (const std::string input : {"hello\n", "Content-Length: 5\r\n\r\n{}", "Content-Length: 2\r\n\r\n{}",
                                  "Content-Length: 99999999999\r\n\r\n"}) {
    const ProcessResult result = kernscope({"dap"}, {.input = input});
    EXPECT_EQ(result.status, 2) << input;
    EXPECT_EQ(result.out, "");
    EXPECT_THAT(result.err, HasSubstr("message"));
  }
}

}  // namespace
}  // namespace kernscope::core::test
