#include "emulator/compiler/frontend/opencl/declarations.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>
#include <llvm/Support/Path.h>

#include "emulator/compiler/frontend/opencl/steps.hpp"

namespace kernscope::core::emulator::opencl {
namespace {

class DeclarationReader : public clang::ASTConsumer {
 public:
  explicit DeclarationReader(ProgramIR& program) : program_(program) {}

  void Initialize(clang::ASTContext& context) override { context_ = &context; }

  void HandleTagDeclDefinition(clang::TagDecl* tag) override {
    const auto* record = llvm::dyn_cast<clang::RecordDecl>(tag);
    if (record == nullptr || record->isInvalidDecl()) return;
    const llvm::SmallVector<clang::FieldDecl*> fields(record->fields());
    for (clang::FieldDecl* field : fields) {
      if (field->getType()->isArrayType()) annotate(*field, record->isUnion() || field == fields.back());
    }
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef declarations) override {
    for (const clang::Decl* declaration : declarations) {
      if (declaration->hasBody() && !context_->getDiagnostics().hasErrorOccurred())
        prepare_body(*declaration->getBody(), *context_);
    }
    return true;
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (context.getDiagnostics().hasErrorOccurred()) return;
    for (const clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) {
      const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function != nullptr && function->hasAttr<clang::DeviceKernelAttr>() &&
          function->isThisDeclarationADefinition()) {
        program_.kernels.push_back(signature_of(*function));
      }
    }
  }

 private:
  [[nodiscard]] SourceLocation where(const clang::Decl& declaration) const {
    const clang::PresumedLoc place = context_->getSourceManager().getPresumedLoc(declaration.getLocation());
    if (place.isInvalid()) return {};
    return {llvm::sys::path::remove_leading_dotslash(place.getFilename()).str(), place.getLine(),
            place.getColumn()};
  }

  [[nodiscard]] std::string name_of(clang::QualType type) const {
    clang::PrintingPolicy policy = context_->getPrintingPolicy();
    policy.AnonymousTagLocations = false;
    return type.getUnqualifiedType().getAsString(policy);
  }

  [[nodiscard]] std::uint64_t size_of(clang::QualType type) const {
    return type->isIncompleteType() ? 0 : context_->getTypeSizeInChars(type).getQuantity();
  }

  void annotate(clang::FieldDecl& field, bool is_last) {
    Member member{.declaration = {.name = field.getNameAsString(), .where = where(field)}};
    clang::QualType element = field.getType();
    while (const clang::ArrayType* array = context_->getAsArrayType(element)) {
      const auto* sized = llvm::dyn_cast<clang::ConstantArrayType>(array);
      member.declaration.shape.push_back(sized != nullptr ? sized->getZExtSize() : 0);
      element = array->getElementType();
    }
    member.declaration.element_name = name_of(element);
    member.declaration.element_size = std::max<std::uint64_t>(size_of(element), 1);
    // A union's members overlap on purpose, so one may be indexed as far as the union reaches.
    const clang::RecordDecl* record = field.getParent();
    if (!is_open_ended(member.declaration.shape.front(), is_last))
      member.size = size_of(record->isUnion() ? clang::QualType(context_->getCanonicalTagType(record))
                                              : field.getType());
    const std::string annotation = std::string(kMemberAnnotation) + std::to_string(program_.members.size());
    field.addAttr(clang::AnnotateAttr::CreateImplicit(*context_, annotation, nullptr, 0));
    program_.members.push_back(std::move(member));
  }

  [[nodiscard]] std::optional<ElementType> element_type_of(clang::QualType type) const {
    if (const auto* atomic = type->getAs<clang::AtomicType>()) type = atomic->getValueType();
    unsigned width = 1;
    if (const auto* vector = type->getAs<clang::VectorType>()) {
      width = vector->getNumElements();
      type = vector->getElementType();
    }
    if (!type->isIntegerType() && !type->isRealFloatingType()) return std::nullopt;
    for (int i = 0; i <= static_cast<int>(Scalar::F64); ++i) {
      const auto scalar = static_cast<Scalar>(i);
      if (core::size_of(scalar) == size_of(type) && is_float(scalar) == type->isRealFloatingType() &&
          is_signed_integer(scalar) == type->isSignedIntegerOrEnumerationType()) {
        return ElementType{scalar, width};
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] Parameter opaque_parameter(const std::string& name, clang::QualType type) const {
    if (type->isSamplerT())
      return {.name = name,
              .kind = ParameterKind::Sampler,
              .type_name = "sampler_t",
              .size = sizeof(std::uint32_t)};
    const std::string spelling = name_of(type);
    const auto [access, image] = llvm::StringRef(spelling).split(' ');
    if (!image_kind(image)) return {name, ParameterKind::Unsupported, spelling};
    return {.name = name,
            .kind = ParameterKind::Image,
            .type_name = image.str(),
            .points_to_const = access == "__read_only",
            .is_write_only = access == "__write_only"};
  }

  template <class SizeAttribute>
  [[nodiscard]] Size3 size_in(const SizeAttribute& attribute) const {
    const auto value = [&](const clang::Expr* size) {
      return size->EvaluateKnownConstInt(*context_).getZExtValue();
    };
    return {value(attribute.getXDim()), value(attribute.getYDim()), value(attribute.getZDim())};
  }

  [[nodiscard]] Parameter parameter_of(const clang::ParmVarDecl& declaration) const {
    Parameter parameter{.name = declaration.getNameAsString()};
    clang::QualType type = declaration.getType();
    if (type->isOpenCLSpecificType()) return opaque_parameter(parameter.name, type.getCanonicalType());
    parameter.is_restrict = type.isRestrictQualified();
    if (type->isPointerType()) {
      type = type->getPointeeType();
      parameter.points_to_const = type.isConstQualified();
      parameter.points_to_volatile = type.isVolatileQualified();
      parameter.kind = ParameterKind::GlobalPointer;
      if (type.getAddressSpace() == clang::LangAS::opencl_constant)
        parameter.kind = ParameterKind::ConstantPointer;
      if (type.getAddressSpace() == clang::LangAS::opencl_local) parameter.kind = ParameterKind::LocalPointer;
    }
    parameter.type = element_type_of(type);
    // OpenCL spells `unsigned int` and its like in one word.
    const bool is_built_in = llvm::isa<clang::BuiltinType>(type.getTypePtr());
    parameter.type_name = is_built_in && parameter.type ? parameter.type->name() : name_of(type);
    parameter.size = size_of(type);
    return parameter;
  }

  [[nodiscard]] KernelSignature signature_of(const clang::FunctionDecl& function) const {
    KernelSignature kernel{.name = function.getNameAsString(), .where = where(function)};
    for (const clang::ParmVarDecl* parameter : function.parameters()) {
      kernel.parameters.push_back(parameter_of(*parameter));
      if (parameter->getName().empty())
        kernel.parameters.back().name = "arg" + std::to_string(kernel.parameters.size());
    }
    std::vector<std::string> attributes;
    if (const auto* required = function.getAttr<clang::ReqdWorkGroupSizeAttr>()) {
      kernel.required_local_size = size_in(*required);
      attributes.push_back(fmt::format("reqd_work_group_size({})", fmt::join(size_in(*required), ",")));
    }
    if (const auto* hint = function.getAttr<clang::WorkGroupSizeHintAttr>())
      attributes.push_back(fmt::format("work_group_size_hint({})", fmt::join(size_in(*hint), ",")));
    if (const auto* hint = function.getAttr<clang::VecTypeHintAttr>())
      attributes.push_back(fmt::format("vec_type_hint({})", name_of(hint->getTypeHint())));
    kernel.attributes = fmt::to_string(fmt::join(attributes, " "));
    return kernel;
  }

  ProgramIR& program_;
  clang::ASTContext* context_ = nullptr;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> make_declaration_reader(ProgramIR& program) {
  return std::make_unique<DeclarationReader>(program);
}

}  // namespace kernscope::core::emulator::opencl
