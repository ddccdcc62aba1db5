#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/engine/language/back_end/hand_built_model.h"

namespace manyrun::ir {
namespace {

using enum Opcode;

class Nullness : public testing::Test, protected HandBuiltModel {
 protected:
  int64_t Count(Opcode opcode) {
    return std::ranges::count(Compile().code, opcode, &Instruction::opcode);
  }

  const int32_t box = Class({.name = "Box", .fields = {"item"}, .kind = RecordType::Kind::kPlain});
};

TEST_F(Nullness, ChecksOfWhatWasJustMadeAreRemovedWithTheObject) {
  TopLevel([&] {
    const ValueId object = Cell(box, {module.unassigned()});
    Do(kCheckNotNone, {object});
    Do(kSetField, {object, Do(kNow)}, {0});
    Repeat(3, [&](ValueId i) {
      const ValueId item = Do(kGetField, {object}, {0});
      Do(kCheckAttribute, {item}, {module.AddText("no item")});
      Do(kCheckNotNone, {item});
      Do(kSetField, {object, Do(kAdd, {item, i})}, {0});
    });
    If(kJumpIfSame, {object, None()}, [&] { Print({Str("None")}); });
    Print({Do(kGetField, {object}, {0}), Do(kSubtract, {Do(kShapeOf, {object}), Num(box)})});
  });
  Simulate().ExpectLog("0 3 0");
  for (const Opcode opcode : {kNewCell, kCheckNotNone, kCheckAttribute, kShapeOf}) {
    EXPECT_EQ(Count(opcode), 0) << FactsOf(opcode).name;
  }
}

TEST_F(Nullness, ANoneFromALaterRoundIsFound) {
  TopLevel([&] {
    const ValueId object = Cell(box, {Num(1)});
    Repeat(3, [&](ValueId i) {
      Do(kCheckNotNone, {Do(kGetField, {object}, {0})});
      Print({i});
      If(kJumpIfEqual, {i, Num(1)}, [&] { Do(kSetField, {object, None()}, {0}); });
    });
  });
  Simulate().ExpectLog("0 0 | 0 1 | error in line 1: this uses a value that is None");
}

TEST_F(Nullness, ANoneThatIsFetchedIsFound) {
  TopLevel([&] {
    const ValueId dict = Do(kNewDict, {}, {kDictShape, -1});
    Do(kShapeOf, {Do(kDictGetOr, {dict, Str("key"), None()})});
  });
  Simulate().ExpectError(1, "a value that is None");
}

TEST_F(Nullness, AnAttributeThatWasNeverSetIsReported) {
  TopLevel([&] {
    const ValueId object = Cell(box, {module.unassigned()});
    If(kJumpIfTrue, {Do(kNow)}, [&] { Do(kSetField, {object, Num(1)}, {0}); });
    Do(kCheckAttribute, {Do(kGetField, {object}, {0})}, {module.AddText("it has no {item}")});
  });
  Simulate().ExpectError(1, "it has no {item}");
}

}  // namespace
}  // namespace manyrun::ir
